"""Seasons: their schedule, closing and snapshots."""
