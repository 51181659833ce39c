"""Keeping the stored ratings equal to a fold of the match log."""
