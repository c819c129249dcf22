"""Finished results in words: HTML, terminal, Markdown and JUnit."""
