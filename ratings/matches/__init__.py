"""The match log: what a report looks like, storing it, and reading it back."""
