"""A sample site: three games, months of history, and players who keep playing."""
