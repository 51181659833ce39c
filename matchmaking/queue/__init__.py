"""Tickets, pairing, and the matches that it opens."""
