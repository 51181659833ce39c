"""`serve`, the web front and its middleware."""
