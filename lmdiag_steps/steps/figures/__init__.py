"""What each step's figures show: the statistics for display, handed to `plots`. Imported only to draw."""
