"""Write the accuracy table of docs/methods.md.

python scripts/accuracy_table.py ../shared/data
"""

import re
import sys
from pathlib import Path

import numpy as np
from arbor_fitting import fit_weights, held_out, load_cases
from fit_arbor import REPEATS, is_labelled

from rnadomains import METHODS, benchmark, tune
from rnadomains.evaluation.benchmarking import bootstrap_interval
from rnadomains.evaluation.metrics import SCORES, all_scores

PAGE = Path(__file__).resolve().parent.parent / "docs" / "methods.md"
HEADER = (
    "Method",
    "IoU (95% interval)",
    "Experimental",
    "Predicted",
    "NDO",
    "Right count",
    "IoU, tuned",
    "Protein IoU",
)


def held_out_arbor(data, molecule):
    """In the form of a benchmark's summary, but with weights that never saw the chain's family."""
    cases = load_cases(data, molecule)
    table = np.mean(
        [
            [
                list(all_scores(case.first_level(model)[0], case.coarse).values())
                for case, model in zip(cases, held_out(cases, seed, fit_weights))
                if is_labelled(case)
            ]
            for seed in range(REPEATS)
        ],
        axis=0,
    )
    kinds = np.array([case.kind for case in cases if is_labelled(case)])
    return dict(zip(SCORES, table.mean(axis=0))) | {
        "intervals": {"iou": bootstrap_interval(table[:, 0])},
        "groups": {kind: {"iou": table[kinds == kind, 0].mean()} for kind in set(kinds)},
    }


def summaries(folder, molecule):
    document = benchmark(folder / "labels.tsv", "all", molecule=molecule)
    arbor = {"arbor": held_out_arbor(folder.parent, molecule)}
    return document["methods"] | arbor | {"one domain": document["baseline"]}


def main(data):
    rna, protein = summaries(data / "labelled", "rna"), summaries(data / "protein", "protein")
    rows = [HEADER, ["---"] * len(HEADER)]
    for name, means in sorted(rna.items(), key=lambda item: -item[1]["iou"]):
        tuned = ""
        if name in METHODS and name != "arbor":
            tuned = (
                f"{tune(data / 'labelled' / 'labels.tsv', name)['tuning']['cross_validated']:.3f}"
            )
        rows.append(
            [
                f"`{name}`" if name in METHODS else name,
                "{:.3f} ({:.2f}–{:.2f})".format(means["iou"], *means["intervals"]["iou"]),
                *(f"{means['groups'][kind]['iou']:.3f}" for kind in ("experimental", "predicted")),
                f"{means['ndo']:.3f}",
                f"{means['count']:.2f}",
                tuned,
                f"{protein[name]['iou']:.3f}",
            ]
        )
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    PAGE.write_text(
        re.sub(r"(?m)^\| Method \| IoU.*\n(\|.*\n)*", lambda _: table, PAGE.read_text())
    )
    print(table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
