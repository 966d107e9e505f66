"""What the Scoreboard page computes."""
