"""A live result's path: stored, rated and answered."""
