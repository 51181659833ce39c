"""Every page that a player sees: a module for each, and `parts` for what they share."""
