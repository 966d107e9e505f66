"""From a user's file or frame to labels and numeric matrices."""
