"""Members asking each other for a match."""
