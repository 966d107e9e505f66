"""What each page computes. Every module or package is named after its page."""
