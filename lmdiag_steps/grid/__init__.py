"""Many specifications of one model: their formulas, fits and diagnostics, and what they say together."""
