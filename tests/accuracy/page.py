"""Rewrites the tables of docs/accuracy.md from the files in measured/, one for each target."""

import csv
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent
PAGE = HERE.parent.parent / "docs/accuracy.md"
MARKER = "<!-- `make accuracy` writes everything below. -->\n"
DTYPES = ["f32", "f64"]
TABLES = {
    "elementary": ("Elementary functions, in ULP", "{:.2f}"),
    "special": ("Special functions, relative", "{:.1e}"),
    "distribution": ("Distributions, relative: the worst over tails and logs", "{:.1e}"),
}

# By kind and function, then by target and dtype.
Errors = dict[tuple[str, str], dict[tuple[str, str], float]]


def read() -> tuple[list[str], Errors]:
    targets: list[str] = []
    errors: Errors = defaultdict(lambda: defaultdict(float))
    for path in sorted((HERE / "measured").glob("*.csv"), key=lambda path: path.stem):
        target, *lines = path.read_text().splitlines()
        targets.append(target)
        for kind, dtype, function, _, error in csv.reader(lines):
            row = errors[kind, function]
            row[target, dtype] = max(row[target, dtype], float(error))
    return targets, errors


def main() -> None:
    targets, errors = read()
    columns = [(target, dtype) for dtype in DTYPES for target in targets]
    lines = []
    for kind, (title, number) in TABLES.items():
        lines += ["", f"### {title}", ""]
        lines.append("| Function | " + " | ".join(f"{d}: {t}" for t, d in columns) + " |")
        lines.append("|---|" + "---:|" * len(columns))
        for (row_kind, function), row in errors.items():
            if row_kind == kind:
                cells = (number.format(row[column]) if column in row else "" for column in columns)
                lines.append(f"| `{function}` | " + " | ".join(cells) + " |")
    PAGE.write_text(PAGE.read_text().partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
