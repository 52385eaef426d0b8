"""python -m studies.ground [--images] [--real FOLDER] [--only WORD] [--seeds 100,101,102] [--output FILE]"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import track

from studies.ground import rivals
from studies.ground.cases import CLEAN, Case, cases_of, real_cases
from studies.ground.real import IMAGES
from studies.ground.summary import by_case, verdicts
from studies.ground.tables import TABLES

CONTENDERS = {"ours": rivals.ours, "regression": rivals.regression, "cleanlab": rivals.cleanlab}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m studies.ground")
    parser.add_argument("--images", action="store_true", help="Also features of CIFAR's images.")
    parser.add_argument("--real", type=Path, help="A folder of .npz files with features, label and true_label.")
    parser.add_argument("--only", default="", help="Only the sets with this in their name.")
    parser.add_argument("--seeds", default="100,101,102", help="The default model was developed on 0 to 14.")
    parser.add_argument("--output", type=Path, help="A CSV file for every score. What it holds already is kept.")
    return parser.parse_args()


def _cases(asked: argparse.Namespace) -> Iterator[Case]:
    for seed in map(int, asked.seeds.split(",")):
        for name, table in (TABLES | IMAGES if asked.images else TABLES).items():
            yield from cases_of(name, table, seed) if asked.only in name else ()
        for file in sorted(asked.real.glob("*.npz")) if asked.real else ():
            yield from real_cases(file, seed) if asked.only in file.stem else ()


def main() -> None:
    asked = _arguments()
    rows: list[dict[str, Any]] = []
    if asked.output and asked.output.exists():
        rows = pd.read_csv(asked.output).to_dict("records")
    done = {(row["set"], row["noise"], row["seed"], row["by"]) for row in rows}
    for case in track(list(_cases(asked)), "Cases", console=Console(stderr=True)):
        for name, contender in CONTENDERS.items():
            if (key := (*case[:3], name)) not in done:
                row = dict(zip(("set", "noise", "seed", "by"), key, strict=True)) | rivals.scored(contender, case)
                if name == "ours" and case.noise == CLEAN:
                    row["audit"] = rivals.flagged_by_audit(case)
                rows.append(row)
        if asked.output:
            pd.DataFrame(rows).round(4).to_csv(asked.output, index=False)
    table = by_case(pd.DataFrame(rows))
    print(table.round(2).to_string(na_rep=""), "", *verdicts(table), sep="\n")


if __name__ == "__main__":
    main()
