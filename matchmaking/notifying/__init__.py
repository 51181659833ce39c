"""Telling players what their inbox holds, on a page or by email."""
