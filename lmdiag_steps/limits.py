"""Sizes past which input is refused at once. All lie well above real use."""

STUDY_BYTES = 2_000_000
STUDY_DEPTH = 20
STUDY_VALUES = 200_000  # counted after YAML aliases are expanded
MODELS = 5_000
NAME_LENGTH = 120
EXPRESSION_LENGTH = 100_000
EXPRESSION_DEPTH = 50
DESIGN_COLUMNS = 5_000
SPECIFICATIONS = 250_000
