"""What each column is for, what the labels are, and which rows belong together."""
