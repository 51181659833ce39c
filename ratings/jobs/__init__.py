"""Long work that staff ask for: a request that runs out of time is finished by a worker."""
