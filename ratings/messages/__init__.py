"""What the product says to its users, as data that each door puts into words."""
