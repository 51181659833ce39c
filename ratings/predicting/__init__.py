"""Matches that are yet to be played: their chances, stakes and line-ups. It only reads."""
