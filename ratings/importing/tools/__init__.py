"""Readers of the files that other tools write. Each turns its file into an ordinary table."""
