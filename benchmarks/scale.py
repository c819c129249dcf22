"""Time whole commands on simulated data of many shapes, with the peak memory of all their processes.

Usage: python benchmarks/scale.py [--seed N] [CASE ...]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import yaml

SNAKEMAKE = ["snakemake", "-s", str(Path(__file__).parents[1] / "Snakefile"), "--configfile", "study.yaml"]


class Bench:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.rng = folder, np.random.default_rng(seed)

    def data(self, name: str, rows: int, predictors: int, levels: int = 4) -> list[str]:
        """Skewed and rounded predictors, a factor, a few gaps and a mild funnel. Returns the predictors' names."""
        columns = {f"x{j}": self.rng.gamma(2 + j, size=rows).round(3) for j in range(predictors - 1)}
        group = self.rng.integers(levels, size=rows)
        noise = self.rng.standard_t(8, rows) * (1 + 0.2 * columns["x0"])
        y = 10 + sum(column / (1 + j) for j, column in enumerate(columns.values())) + group % 3 + noise
        columns["x1"][:: max(rows // 20, 50)] = np.nan
        labels = pd.Categorical.from_codes(group, [f"g{level}" for level in range(levels)])
        frame = pd.DataFrame({"y": np.round(y, 3), **columns, "group": labels})
        write = {".csv": frame.to_csv, ".parquet": frame.to_parquet, ".xlsx": frame.to_excel}[Path(name).suffix]
        write(self.folder / name, index=False)
        return [*columns, "group"]

    def study(self, data: str, formulas: list[str], **settings: Any) -> None:
        models = {f"m{i}": {"formula": formula} for i, formula in enumerate(formulas)}
        study = {"datasets": {"d": {"path": data}}, "models": models, **settings}
        (self.folder / "study.yaml").write_text(yaml.safe_dump(study))

    def time(self, label: str, *command: str) -> None:
        with tempfile.TemporaryFile("w+") as log:
            start, peak = time.perf_counter(), 0
            process = psutil.Popen(command or SNAKEMAKE, cwd=self.folder, stdout=log, stderr=log)
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
                with suppress(psutil.TimeoutExpired):
                    process.wait(0.2)
            taken = time.perf_counter() - start
            if process.wait():
                log.seek(0)
                sys.exit(f"{log.read()[-2000:]}\n{label} failed")
        print(f"{label}: {taken:.1f} s, {peak / 1e9:.2f} GB", flush=True)


def many(bench: Bench, count: int) -> tuple[str, list[str]]:
    names = bench.data("d.csv", 2_000, 20)
    formulas = [f"y ~ x0 + {' + '.join(bench.rng.choice(names[1:], 5, replace=False))}" for _ in range(count)]
    bench.study("d.csv", formulas, figures="none")
    bench.time(f"{count:,} models")
    return "d.csv", formulas


def reruns(bench: Bench) -> None:
    study = many(bench, 100)
    (bench.folder / "empty.smk").write_text("rule all:\n    input: []\n")
    bench.time("an empty Snakefile", "snakemake", "-s", "empty.smk", "--cores", "all")
    bench.time("100 models, nothing to do")
    bench.time("lmdiag baseline, 100 models", "lmdiag", "baseline", "results/study", "old.json")
    bench.time("lmdiag diff, 100 models", "lmdiag", "diff", "old.json", "results/study")
    thresholds: dict[str, Any] = {}
    for key, value in (("vif", 4), ("cooks_d", 0.5), ("alpha", 0.01)):
        thresholds[key] = value
        bench.study(*study, figures="none", thresholds=thresholds)
        bench.time(f"100 models, {key} changed")


def one_model(name: str, rows: int, predictors: int, levels: int = 4) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        bench.data(name, rows, predictors, levels)
        bench.study(name, ["y ~ ."])
        size = (bench.folder / name).stat().st_size / 1e6
        bench.time(f"{rows:,} rows, {predictors} predictors, {levels} levels, {size:.0f} MB of {Path(name).suffix}")

    return case


def interfaces(bench: Bench) -> None:
    bench.time("lmdiag --help", "lmdiag", "--help")
    for rows in (500, 1_000_000):
        bench.data("d.parquet", rows, 8)
        bench.study("d.parquet", ["y ~ ."])
        bench.time(f"lmdiag validate, {rows:,} rows", "lmdiag", "validate", "study.yaml")
        bench.time(f"lmdiag check, {rows:,} rows", "lmdiag", "check", "d.parquet", "y ~ .")
        code = "import lmdiag_steps, pandas; lmdiag_steps.diagnose(pandas.read_parquet('d.parquet'), 'y ~ .')"
        bench.time(f"diagnose() with its imports, {rows:,} rows", sys.executable, "-c", code)
        bench.time(f"snakemake, {rows:,} rows")


CASES: dict[str, Callable[[Bench], Any]] = {
    "interfaces": interfaces,
    "reruns": reruns,
    "thousand": lambda bench: many(bench, 1_000),
    "million": one_model("d.parquet", 1_000_000, 20),
    "ten_million": one_model("d.parquet", 10_000_000, 20),
    "wide": one_model("d.csv", 5_000, 500),
    "levels": one_model("d.csv", 20_000, 4, levels=1_000),
    "gigabyte": one_model("d.csv", 7_500_000, 20),
    "excel": one_model("d.xlsx", 200_000, 8),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for chosen in arguments.cases:
        with tempfile.TemporaryDirectory() as scratch:
            CASES[chosen](Bench(Path(scratch), arguments.seed))
