"""Results in, pictures out: no statistics."""
