"""Widgets and caching shared by the pages. Nothing else imports Streamlit."""
