"""Finding players by ID or by name, and creating them."""
