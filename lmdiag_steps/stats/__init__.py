"""Arrays in, named results out: no files, no pandas, no matplotlib."""
