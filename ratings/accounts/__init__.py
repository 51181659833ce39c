"""Site accounts, and how each comes to stand for a player."""
