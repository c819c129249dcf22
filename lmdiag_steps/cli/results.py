"""Commands that read finished results."""

import sys
from pathlib import Path

import click

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FOLDER_OR_FILE = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("results", type=_FOLDER)
@click.option(
    "--study",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The study file. Default: the one that made the results.",
)
def verify(results: Path, files: tuple[Path, ...]) -> None:
    """Check that results are whole, and match the present study and data. Exits 1 if not."""
    from lmdiag_steps.results.manifest import read_manifest
    from lmdiag_steps.results.verify import verify_results
    from lmdiag_steps.workflow.origin import find_study
    from lmdiag_steps.workflow.studies import open_study

    manifest = read_manifest(results)
    study = open_study(files) if files else find_study(results, manifest.study["name"])
    is_sound, lines = verify_results(results, manifest, study)
    click.echo("\n".join(lines))
    sys.exit(0 if is_sound else 1)


@click.command()
@click.argument("results", type=_FOLDER)
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def baseline(results: Path, out: Path) -> None:
    """Write a small JSON file to commit and to compare later runs with. It holds no rows of the data."""
    from lmdiag_steps.results.baseline import write_baseline

    written = write_baseline(results, out)
    if broken := sum(model.status == "error" for model in written.models.values()):
        click.echo(f"{broken:,} of {len(written.models):,} models could not be run, and are recorded as errors.")
    click.echo(f"Wrote {out}. Compare with: lmdiag diff {out} {results}")


@click.command()
@click.argument("old", type=_FOLDER_OR_FILE)
@click.argument("new", type=_FOLDER_OR_FILE)
@click.option("--markdown", is_flag=True, help="Print Markdown that fits a pull-request comment.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1e6),
    default=1e-5,
    show_default=True,
    help="The largest change that counts as none: in standard errors for estimates, and relative for other numbers.",
)
def diff(old: Path, new: Path, markdown: bool, tolerance: float) -> None:
    """Compare two results folders or baselines. Exits 0 if they are the same, 1 if not, and 2 on an error."""
    from lmdiag_steps.results.diff import compare

    if tolerance != tolerance:  # a range lets NaN through, and nothing would then differ
        raise click.BadParameter("must be a number.", param_hint="--tolerance")
    comparison = compare(old, new, tolerance)
    # Markdown goes into a file, so it is UTF-8 whatever the console uses.
    click.echo(comparison.as_markdown().encode() if markdown else comparison.as_text(), nl=False)
    sys.exit(1 if comparison.differs else 0)


@click.command()
@click.argument("results", type=_FOLDER)
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--table", "tables", multiple=True, help="Add a table of every model, such as influence/cases.")
@click.option("--force", is_flag=True, help="Replace files that are there.")
def export(results: Path, out: Path, tables: tuple[str, ...], force: bool) -> None:
    """Write the tables as a workbook if OUT ends in .xlsx, and otherwise as a folder of CSV files."""
    from lmdiag_steps.results.export import export_tables

    click.echo(f"Wrote {', '.join(map(str, export_tables(results, out, tables, force)))}.")


COMMANDS = (verify, baseline, diff, export)
