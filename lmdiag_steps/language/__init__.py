"""R's formula and expression syntax, parsed as data. Nothing here needs numpy."""
