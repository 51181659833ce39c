"""Members asking each other for a game."""
