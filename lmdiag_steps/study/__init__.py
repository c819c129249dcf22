"""The study file: its keys, its loading, and mistakes that point at a line."""
