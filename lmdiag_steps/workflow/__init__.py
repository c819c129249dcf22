"""What runs the steps: the plan of jobs, cache keys, receipts and worker processes."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel carries these files inside the package; a checkout has them beside it.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parent
SNAKEFILE = str(PIPELINE / "Snakefile")
