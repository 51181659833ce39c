"""Finding the rule values that would have predicted a format's own history best."""
