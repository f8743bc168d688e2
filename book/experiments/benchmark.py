"""Time each method from counts to labels, in fresh processes, and write benchmark.csv.

A run that the table already has is replaced. The machine should be otherwise idle.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import anndata
import pandas as pd

import scclust
from book.experiments.simulation import scores, simulate
from book.experiments.tables import record_versions, save
from book.tools import ROOT
from scclust import memory

SMALL = 10_000  # enough for scanpy to compile its approximate search
#: At a million cells, scanpy's dense scaled matrix alone would take 8 GB, and copies of it more.
RUNS = {
    SMALL: ["scanpy", "cluster", "mvgsc", "scvgatae"],
    100_000: ["scanpy", "cluster", "mvgsc", "scvgatae"],
    1_000_000: ["cluster", "cluster from disk"],
}
TABLE = ROOT / "scclust" / "results" / "benchmark.csv"


def scanpy_labels(adata: anndata.AnnData) -> pd.Series:
    """scanpy's standard route, written with scanpy alone."""
    import scanpy as sc

    sc.pp.normalize_total(adata, target_sum=1e4)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=2000, subset=True)
    sc.pp.scale(adata, max_value=10)
    sc.pp.pca(adata, 50)
    sc.pp.neighbors(adata, 15)
    sc.tl.leiden(adata, flavor="igraph", n_iterations=2)
    return adata.obs["leiden"]


def resident(field: str) -> float:
    """Gigabytes that this process holds now (VmRSS), or has held at most (VmHWM). Linux only."""
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+) kB", status)[0]) * 1024 / 1e9


def once(method: str, path: Path) -> dict[str, float]:
    adata = anndata.read_h5ad(path, backed="r" if method.endswith("from disk") else None)
    types, name = adata.obs.pop("cell_type"), method.removesuffix(" from disk")
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
    before, start = resident("VmRSS"), time.perf_counter()
    if method == "scanpy":
        labels, estimate = scanpy_labels(adata), float("nan")
    else:
        with patch.object(memory, "require", wraps=memory.require) as require:
            getattr(scclust.tl, name)(adata, verbose=False)
        labels, estimate = adata.obs[name], require.call_args.args[0] / 1e9
    return {
        "seconds": time.perf_counter() - start,
        "gigabytes": resident("VmHWM"),
        "working_gigabytes": resident("VmHWM") - before,
        "estimated_gigabytes": estimate,
        **scores(types, labels),
    }


def measure(method: str, folder: str, n_cells: int) -> None:
    """Print one row. A first run on fewer cells takes the imports and compiling out of the time."""
    once(method, Path(folder, f"{SMALL if method == 'scanpy' else 500}.h5ad"))
    print(json.dumps(once(method, Path(folder, f"{n_cells}.h5ad"))))


def in_fresh_process(call: str) -> str:
    code = f"from book.experiments.benchmark import *; {call}"
    command = [sys.executable, "-W", "ignore", "-c", code]
    return subprocess.check_output(command, cwd=ROOT, text=True)


def start_up(folder: Path) -> list[dict[str, object]]:
    """Whole commands, from a cold start."""
    commands = {
        "import": ["-c", "import scclust"],
        "command line": ["-m", "scclust", "cluster", "500.h5ad", "--out", "labels.csv"],
    }
    rows: list[dict[str, object]] = []
    for name, arguments in commands.items():
        start = time.perf_counter()
        subprocess.check_output([sys.executable, *arguments], cwd=folder)
        rows.append({"cells": 500, "method": name, "seconds": time.perf_counter() - start})
    return rows


def record(row: dict[str, object]) -> None:
    print(row, flush=True)
    new = pd.DataFrame([row | {"cores": os.cpu_count(), "versions": record_versions(TABLE.parent)}])
    table = pd.concat([pd.read_csv(TABLE), new] if TABLE.exists() else [new])
    latest = table.drop_duplicates(["cells", "method"], keep="last")
    save(latest.sort_values(["cells", "method"]), TABLE)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make benchmark ARGS=", description=__doc__)
    parser.add_argument("--cells", nargs="+", type=int, choices=RUNS, default=list(RUNS))
    parser.add_argument("--methods", nargs="+", choices=sorted(set().union(*RUNS.values())))
    parser.add_argument("--keep", metavar="FOLDER", help="keep the simulated cells, to use again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = str(Path(options.keep or temporary).resolve())
        Path(folder).mkdir(exist_ok=True)
        scclust.toys.counts(500, 10_000).write_h5ad(Path(folder, "500.h5ad"))
        for row in start_up(Path(folder)):
            record(row)
        for n_cells in {SMALL, *options.cells}:
            if not (path := Path(folder, f"{n_cells}.h5ad")).exists():
                simulate(n_cells).write_h5ad(path)
        for n_cells in options.cells:
            for method in RUNS[n_cells]:
                if method in (options.methods or [method]):
                    printed = in_fresh_process(f"measure({method!r}, {folder!r}, {n_cells})")
                    record({"cells": n_cells, "method": method, **json.loads(printed)})


if __name__ == "__main__":
    main()
