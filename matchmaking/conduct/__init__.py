"""Strikes for leaving, and what they cost."""
