"""The page of one match, and the lists of them."""
