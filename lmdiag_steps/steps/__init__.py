"""One module a stage, named as its rule: read, compute, write."""
