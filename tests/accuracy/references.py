"""references.py FILE: writes the values that the accuracy tests expect.

A line `@ KIND DTYPE FUNCTION OPTION...` begins a section. Each row holds the arguments, the result
as the sum of two doubles, and the least size to which an error is taken as relative.
"""

import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import distributions
import functions
from mpmath import mp
from sampling import FORMATS

POINTS = {"elementary": 5000, "special": 1500, "distribution": 1500}


def sections() -> Iterator[tuple[str, Iterable[str]]]:
    for form in FORMATS:
        mp.dps = 45
        kinds = {"elementary": functions.elementary(form), "special": functions.special(form)}
        for kind, cases in kinds.items():
            for name, case in cases.items():
                yield f"{kind} {form.name} {name}", functions.rows(name, case, form, POINTS[kind])
        mp.dps = 80
        for name, model in distributions.distributions(form).items():
            grouped = defaultdict(list)
            for section, row in distributions.rows(name, model, form, POINTS["distribution"]):
                grouped[section].append(row)
            for section, rows in sorted(grouped.items()):
                yield f"distribution {form.name} {section}", rows


def main(path: Path) -> None:
    random.seed(1)
    lines = [line for title, rows in sections() for line in (f"@ {title}", *rows)]
    from_r = subprocess.check_output(["Rscript", Path(__file__).with_name("edges.R")], text=True)
    # Another process may be waiting for the same file, and must not see half of it.
    draft = path.with_suffix(f".{os.getpid()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text("\n".join(lines) + "\n" + from_r)
    draft.replace(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
