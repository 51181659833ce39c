"""What a change writes in its own transaction, so that others learn of it."""
