"""Players' own word on their results."""
