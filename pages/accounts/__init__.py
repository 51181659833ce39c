"""Signing up and in, and the pages of an account."""
