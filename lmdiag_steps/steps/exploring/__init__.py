"""The parts of the `explore` step."""
