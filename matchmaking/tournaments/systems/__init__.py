"""Pairing and standings for each system, as pure functions of a `Sheet`."""
