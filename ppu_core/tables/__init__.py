"""From a user's file or frame to typed columns, their roles, and numeric matrices."""
