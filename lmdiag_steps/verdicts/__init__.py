"""Statistics weighed against thresholds: a status and a sentence for each check."""
