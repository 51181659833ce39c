"""Tournaments and club nights. `systems` has their rules, and the rest keeps them on fixtures."""
