"""Readers of data files, and the rules that turn their cells into typed columns."""
