"""A seeded run of load and faults, and what must hold when it is over."""
