"""Reading a page's values: from the address bar and its widgets, or from a lesson's preset."""
