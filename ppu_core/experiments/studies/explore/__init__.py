"""What the Explore page computes."""
