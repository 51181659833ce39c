"""What an organiser sets up: the look of the site, and the ways to share a ladder."""
