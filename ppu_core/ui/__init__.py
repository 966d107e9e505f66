"""Widgets and caching shared by the pages. Nothing else imports Streamlit."""

import os

# Before torch loads. Its idle threads would otherwise spin on cores that visitors share.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
