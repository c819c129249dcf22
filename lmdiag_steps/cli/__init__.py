"""The `lmdiag` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import io
import sys
from typing import Any

import click

from lmdiag_steps.cli import results, studies
from lmdiag_steps.errors import Mistake


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Mistake, OSError) as error:
            click.echo(error, err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lmdiag-steps")
def main() -> None:
    """Check linear regression models: what is wrong, does it matter, and what to do."""
    # Redirected output on Windows is in a code page, which may lack the letters of a name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


for command in (*studies.COMMANDS, *results.COMMANDS):
    main.add_command(command)
