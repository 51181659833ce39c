"""A format's Rules page."""
