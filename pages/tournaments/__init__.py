"""Tournaments and club nights, for those who watch, play and organise them."""
