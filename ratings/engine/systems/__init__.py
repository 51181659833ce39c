"""Rating systems, a file each. A system says where K and the expectation come from."""
