"""Commands that start, check and run studies."""

import argparse
import sys
from pathlib import Path
from typing import Any

import click

from lmdiag_steps.errors import Mistake
from lmdiag_steps.workflow import PIPELINE, SNAKEFILE

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PROFILE = Path("profiles/default")
_DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".dta", ".sav", ".rds", ".rdata", ".xpt")

_STUB = '''"""Lets `snakemake --configfile study.yaml` run the installed lmdiag-steps in this folder."""

from lmdiag_steps.workflow import SNAKEFILE


include: SNAKEFILE


workflow.default_target = "all"
'''
_IGNORED = "# Caches, which hold a copy of the data.\n.lmdiag/\n.snakemake/\nresults/\n"


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a working study to start from, with its data."""
    from lmdiag_steps.study.schema import json_schema

    copies = {
        "study.yaml": "configs/starter.yaml",
        "data/airquality.csv": "configs/data/airquality.csv",
        "profiles/default/config.yaml": "profiles/default/config.yaml",
    }
    files = {name: (PIPELINE / source).read_bytes() for name, source in copies.items()}
    files |= {"Snakefile": _STUB.encode(), "study.schema.json": json_schema().encode()}
    if taken := [
        name for name, content in files.items() if (folder / name).exists() and (folder / name).read_bytes() != content
    ]:
        raise Mistake(f"{folder} already has {', '.join(taken)}. Nothing was written; name an empty folder.")
    if not (folder / ".gitignore").exists():
        files[".gitignore"] = _IGNORED.encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    click.echo(f"Wrote {folder / 'study.yaml'}. In its folder, run: snakemake --configfile study.yaml")


def _no_data_file(_context: click.Context, _parameter: click.Parameter, study: Path) -> Path:
    if study.suffix.lower() in _DATA_SUFFIXES:
        raise click.BadParameter(f'that is a data file. For one model, use: lmdiag check {study} "y ~ x"')
    return study


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("study", type=_FILE, callback=_no_data_file)
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def run(study: Path, flags: tuple[str, ...]) -> None:
    """Run a study from any folder. FLAGS go to Snakemake."""
    from snakemake.cli import main as snakemake

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    given, others = parser.parse_known_args(flags)
    # Left to itself, Snakemake takes any folder named `default` for the profile.
    profile = _PROFILE if _PROFILE.is_dir() else PIPELINE / _PROFILE
    # Not --configfile: Snakemake would read the file first, and report a typing mistake without its line.
    # A URI, because it reads the value as YAML, where " #" in a folder's name starts a comment.
    config = [f"study={study.absolute().as_uri()}", *given.config]
    snakemake(["--workflow-profile", str(profile), *others, "--snakefile", SNAKEFILE, "--config", *config])


@click.command()
@click.argument("study", type=_FILE, callback=_no_data_file)
def validate(study: Path) -> None:
    """List all of a study's mistakes, without fitting. Exits 1 if there are any."""
    from lmdiag_steps.workflow.studies import open_study

    try:
        opened = open_study([study])
    except Mistake as mistake:
        click.echo(mistake, err=True)
        sys.exit(1)
    from lmdiag_steps.workflow.validate import mistakes_in

    if found := mistakes_in(opened):
        click.echo("\n".join(line for mistake in found for line in opened.describe(mistake)), err=True)
        sys.exit(1)
    click.echo(f"{study}: no mistakes. Datasets: {len(opened.datasets)}. Models: {len(opened.models)}.")


def _one_formula(_context: click.Context, _parameter: click.Parameter, words: tuple[str, ...]) -> str:
    if len(words) > 1:
        raise click.BadParameter('put it in quotes, as in "y ~ x + z". The shell reads a bare ~ as your home folder.')
    return words[0]


@click.command()
@click.argument("data", type=_FILE)
@click.argument("formula", nargs=-1, required=True, metavar="FORMULA", callback=_one_formula)
@click.option("--id", help="The column that labels cases, or row.names for R's row names.")
@click.option("--focus", multiple=True, help="A term that the question is about. May be repeated.")
@click.option("--subset", help="A condition that picks the rows.")
@click.option("--weights", help="Precision weights, as an expression.")
@click.option("--order-by", help="The column that puts rows in time order.")
@click.option("--cluster", help="The column that groups related rows.")
@click.option("--inference", type=click.Choice(["classical", "hc3", "cluster", "hac"]))
@click.option("--figures", type=click.Choice(["all", "summary", "none"]))
@click.option(
    "--set", "others", multiple=True, metavar="'KEY: VALUE'", help="Any other key of a model or dataset, as YAML."
)
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="Default: results/check-<data>.")
def check(data: Path, formula: str, others: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Diagnose one model, with no study file: lmdiag check data.csv "y ~ x"."""
    from lmdiag_steps.report.terminal import print_outcome
    from lmdiag_steps.study.names import slug
    from lmdiag_steps.study.source import Source
    from lmdiag_steps.workflow import direct
    from lmdiag_steps.workflow.plan import Plan
    from lmdiag_steps.workflow.single import single_study

    given = Source()
    given.add_text("\n".join(others).encode() or b"{}", Path("--set"))
    name = f"check-{slug(data.name.partition('.')[0])}"
    settings = given.content | {key: value for key, value in options.items() if value}
    plan = Plan(single_study(name, str(data), formula, output or Path("results", name), settings))
    direct.run_in_workers(plan, direct.pending(plan))
    if found := plan.mistakes():
        click.echo("\n".join(str(Mistake(mistake.message, mistake.key[2:])) for mistake in found), err=True)
        sys.exit(1)
    print_outcome(plan.study, plan.facts(plan.summary))
    if any(plan.facts(job)["unused_row_names"] for job in plan.jobs if job.rule == "load"):
        click.echo("The file names its rows. To see cases by name, add --id row.names")


@click.command()
def schema() -> None:
    """Print the study file's JSON Schema, for editors."""
    from lmdiag_steps.study.schema import json_schema

    click.echo(json_schema().encode(), nl=False)


COMMANDS = (init, run, validate, check, schema)
