"""The web server that `serve` runs. A plain WSGI server needs none of it."""
