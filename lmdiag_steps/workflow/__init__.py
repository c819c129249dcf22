"""What runs the steps: the plan of jobs, cache keys, receipts and worker processes."""
