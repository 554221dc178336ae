"""references.py FILE: writes the values that the accuracy tests expect.

A line `@ KIND DTYPE FUNCTION OPTION...` begins a section. Each row holds the arguments, the result
as the sum of two doubles, and the least size to which an error is taken as relative.
"""

import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import distributions
import functions
from mpmath import mp
from sampling import FORMATS

ELEMENTARY_POINTS = 5000
SPECIAL_POINTS = 1500
DISTRIBUTION_POINTS = 1500


def sections() -> Iterator[tuple[str, Iterator[str]]]:
    for form in FORMATS:
        mp.dps = 45
        for name, case in functions.elementary(form).items():
            yield f"elementary {form.name} {name}", functions.rows(name, case, form, ELEMENTARY_POINTS)
        for name, case in functions.special(form).items():
            yield f"special {form.name} {name}", functions.rows(name, case, form, SPECIAL_POINTS)
        mp.dps = 80
        for name, model in distributions.distributions(form).items():
            grouped = defaultdict(list)
            for section, row in distributions.rows(name, model, form, DISTRIBUTION_POINTS):
                grouped[section].append(row)
            for section, rows in sorted(grouped.items()):
                yield f"distribution {form.name} {section}", iter(rows)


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
