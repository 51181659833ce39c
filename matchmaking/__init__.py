"""The ranked queue, and restrictions for players who abandon."""
