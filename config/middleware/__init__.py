"""What every request passes through, on any web server."""
