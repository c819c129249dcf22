"""Check linear regression models: R's numbers, and a plain answer."""
