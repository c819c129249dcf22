"""From a file to a typed table, and from a formula to a design matrix."""
