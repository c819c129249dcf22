"""Finished results folders: their manifest, and verifying, comparing and exporting them."""
