"""League tables: ranked rows at any depth, for the cost of one page."""
