"""The pages that choose between a live table and a snapshot."""
