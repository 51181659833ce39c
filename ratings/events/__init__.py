"""Telling game servers what has happened."""
