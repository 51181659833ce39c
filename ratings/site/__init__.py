"""What belongs to the whole site: its settings, look, keys and links."""
