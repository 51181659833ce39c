"""Strengths: the forest plot, the matchups, and what explains one player's."""
