"""Matches and tables as streamed files."""
