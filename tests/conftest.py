import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = ROOT / "configs" / "data"


class Project:
    """A user's folder with a study file, run through the real commands."""

    def __init__(self, folder):
        self.folder = folder
        self.study = folder / "study.yaml"
        self.results = folder / "results" / "study"
        self.environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def write(self, text):
        """`DATA/` stands for the folder of the example data."""
        self.study.write_text(text.replace("DATA/", f"{DATA.as_posix()}/"), encoding="utf-8")
        return self

    def command(self, *arguments, code=0, **environment):
        """Returns all that the command printed."""
        done = subprocess.run(
            list(map(str, arguments)),
            cwd=self.folder,
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        assert done.returncode == code, done.stdout
        return done.stdout

    def snakemake(self, *flags, **options):
        return self.command("snakemake", "-s", ROOT / "Snakefile", *flags, "--configfile", self.study, **options)

    def lmdiag(self, *arguments, **options):
        return self.command("lmdiag", *arguments, **options)

    def run_here(self):
        """The same jobs in this process: far quicker, for tests of what the steps write. Returns the plan."""
        from contextlib import chdir

        from lmdiag_steps.steps import memo
        from lmdiag_steps.workflow.direct import pending
        from lmdiag_steps.workflow.execute import execute
        from lmdiag_steps.workflow.plan import Plan
        from lmdiag_steps.workflow.studies import open_study

        with chdir(self.folder):
            plan = Plan(open_study([self.study]))
            for job in pending(plan):
                execute(plan.task(job))
                assert "traceback" not in plan.facts(job), plan.facts(job)["traceback"]
            self.mistakes = [str(mistake) for mistake in plan.mistakes()]
        memo.forget()  # it holds files open, which Windows then cannot delete
        return plan


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def make_project(tmp_path_factory):
    """For fixtures that share one run among several tests."""
    return lambda: Project(tmp_path_factory.mktemp("project"))
