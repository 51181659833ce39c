"""What awaits a player, and telling them of it on a page or by email."""
