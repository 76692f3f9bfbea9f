"""Runs the benchmarks, and exits 1 if one misses a target."""

import argparse
import importlib
import sys

from benchmarks.comparison import Comparison, print_comparisons, use_one_blas_thread
from stepwell_cli.output import print_text

BENCHMARKS = (
    "benchmarks.library.calibration",
    "benchmarks.library.large_log",
    "benchmarks.library.adaptive_tests",
    "benchmarks.serving.default_exam",
    "benchmarks.library.worst_model",
    "benchmarks.library.recommending",
    "benchmarks.serving.waiting",
    "benchmarks.serving.answers",
    "benchmarks.serving.responses",
    "benchmarks.serving.importing",
    "benchmarks.serving.storage",
    "benchmarks.serving.growth",
    "benchmarks.serving.classes",
    "benchmarks.serving.scaling",
    "benchmarks.serving.capacity",
    "benchmarks.serving.chaos",
    "benchmarks.serving.partitions",
    "benchmarks.library.judging",
    "benchmarks.library.drift",
    "benchmarks.library.simulation",
)
"""Each module has a function `run() -> list[Comparison]`. Its docstring is the title of its table."""


def main() -> int:
    modules = {module.rpartition(".")[2]: module for module in BENCHMARKS}
    parser = argparse.ArgumentParser("python -m benchmarks", description="Time Stepwell beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(modules)}; by default, all")
    names = parser.parse_args().names or modules
    if unknown := set(names) - set(modules):
        parser.error(f"there is no benchmark named {min(unknown)!r}; use one of {', '.join(modules)}")
    use_one_blas_thread()

    missed = 0
    for name in names:
        module = importlib.import_module(modules[name])
        print_text(module.__doc__ or name, style="bold")
        rows: list[Comparison] = module.run()
        print_comparisons(rows)
        print_text()
        missed += sum(row.met is False for row in rows)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
