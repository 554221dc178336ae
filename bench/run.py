"""Times anygpu, from R, beside its peers on one machine, and prints the ratios as Markdown."""

import argparse
import csv
import dataclasses
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

from rows import CPU_ROWS, EMULATED_ROWS, GPU_ROWS, SEVEN, TRANSFERS, Row

Key = tuple[str, str, str]  # row, dtype, storage order
HERE = Path(__file__).parent
# The commands that failed. The other rows are still reported.
FAILED: list[str] = []


@dataclasses.dataclass
class Ours:
    milliseconds: float
    first_milliseconds: float
    error: float
    kernels: float


def records(commands: list[list[str]], jobs: int, profile: str = "full") -> list[list[str]]:
    """What some timing processes print. Each compiles and checks, prints what it runs on, and
    waits for a line. So several can prepare at once, and each is timed alone."""
    found: list[list[str]] = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = os.environ | {"ANYGPU_PROFILE": profile}
    for start in range(0, len(commands), jobs):
        wave = [subprocess.Popen(c, text=True, env=env, **pipes) for c in commands[start:][:jobs]]
        for platform in {process.stdout.readline() for process in wave}:
            print(platform, end="", file=sys.stderr)
        for process in wave:
            printed = process.communicate("\n")[0]
            print(printed, end="", file=sys.stderr)
            found += csv.reader(printed.splitlines())
            if process.returncode != 0:
                FAILED.append(" ".join(process.args))
    return found


def r_command(script: str, *arguments: object) -> list[str]:
    words = ("x".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in arguments)
    return [os.environ.get("RSCRIPT", "Rscript"), str(HERE / script), *words]


def time_ours(
    rows: list[Row], device: str, jobs: int, profile: str = "full"
) -> tuple[dict[Key, Ours], dict[str, float]]:
    """Our figures, and base R's time for each row that asks for it."""
    commands = [
        r_command("ours.R", device, row.name, row.work, row.extents, row.base_r, *row.dtypes)
        for row in rows
    ]
    found = records(commands, jobs, profile)
    ours = {tuple(line[:3]): Ours(*map(float, line[3:])) for line in found if len(line) > 2}
    return ours, {line[0]: float(line[1]) for line in found if len(line) == 2}


def time_peers(rows: list[Row], device: str, jobs: int) -> dict[Key, dict[str, float]]:
    commands = [[sys.executable, str(HERE / "peers.py"), device, row.name] for row in rows]
    times: dict[Key, dict[str, float]] = {}
    for name, dtype, order, peer, milliseconds in records(commands, jobs):
        times.setdefault((name, dtype, order), {})[peer] = float(milliseconds)
    return times


def print_table(columns: list[str], lines: list[list[str]]) -> None:
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    print("".join(f"| {' | '.join(cells)} |\n" for cells in lines))


def report(rows: list[Row], device: str, jobs: int) -> None:
    """Each line is for the storage order in which we do worse."""
    ours, base_r = time_ours(rows, device, jobs)
    peers = time_peers(rows, device, jobs)

    def ratio(key: Key) -> float:
        """With no peer, the time itself tells which order is the worse."""
        return ours[key].milliseconds / min(peers.get(key, {}).values(), default=1.0)

    cases = [(row, dtype) for row in rows for dtype in row.dtypes]
    ran = [(row, dtype) for row, dtype in cases if (row.name, dtype, row.orders[-1]) in ours]
    worse = [max(((row.name, dtype, x) for x in row.orders), key=ratio) for row, dtype in ran]
    lines = []
    for key, (row, dtype) in zip(worse, ran):
        own, target = ours[key], row.target(dtype)
        times = peers.get(key, {}) | ({"base R": base_r[row.name]} if row.base_r else {})
        listed = ", ".join(f"{peer} {time:.3f}" for peer, time in times.items()) or "none installed"
        ratio_text = f"{ratio(key):.2f}" if key in peers else ""
        error = "" if math.isnan(own.error) else f"{own.error:.0e}"
        figures = [ratio_text, f"{target or ''}", f"{own.kernels:.0f}", error]
        lines.append([*key, f"{own.milliseconds:.3f}", listed, *figures])
    for dtype in ("f32", "f64"):
        seven = [ratio(key) for key in worse if key in peers and key[0] in SEVEN and key[1] == dtype]
        if len(seven) == len(SEVEN):
            mean, target = statistics.geometric_mean(seven), 0.8 if device == "cpu" else 0.9
            lines.append(["Seven fused rows", dtype, "", "", "", f"{mean:.2f}", f"{target}", "", ""])
    times = ["anygpu (ms)", "Others (ms)"]
    print_table(["Row", "dtype", "Order", *times, "Ratio", "Target", "Kernels", "Error"], lines)


def report_emulated(device: str) -> None:
    emulated, base_r = time_ours(EMULATED_ROWS, device, 1, "baseline")
    native, _ = time_ours([dataclasses.replace(r, base_r=False) for r in EMULATED_ROWS], device, 1)
    lines = []
    for name, in_r in base_r.items():
        own, full = emulated[name, "f64", "-"], native[name, "f64", "-"].milliseconds
        time = own.milliseconds
        whole = (f"{figure:.0f}" for figure in (in_r, in_r / time, own.first_milliseconds))
        lines.append([name, f"{time:.3f}", f"{full:.3f}", f"{time / full:.1f}", *whole])
    columns = ["Emulated (ms)", "Native (ms)", "Cost", "Base R (ms)", "Speed-up", "First call (ms)"]
    print_table(["Row", *columns], lines)


def report_growth(rows: list[Row], device: str) -> None:
    lines = []
    for row in rows:
        grown, work = row.grown()
        command = r_command("growth.R", device, row.work, row.extents, grown, row.dtypes[0])
        found = [list(map(float, line)) for line in records([command], 1)]
        if len(found) == 2:
            figures = [(large, large / small) for small, large in zip(*found)]
            lines.append([row.name, f"{work:.1f}", *(f"{x:.3g}" for pair in figures for x in pair)])
    print_table(["Row", "Work grows by", "ms", "Time grows by", "GiB", "Memory grows by"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu", help="a device name; the default is gpu")
    parser.add_argument("--emulated", action="store_true", help="time emulated doubles instead")
    parser.add_argument("--growth", action="store_true", help="compare ten times the size instead")
    parser.add_argument("--jobs", type=int, default=1, help="rows to prepare at once, at 4 GiB each")
    parser.add_argument("rows", nargs="*", help="the rows to run; the default is all")
    arguments = parser.parse_args()
    if arguments.emulated:
        return report_emulated(arguments.device)
    known = CPU_ROWS if arguments.device == "cpu" else GPU_ROWS
    if unknown := set(arguments.rows) - {row.name for row in known}:
        sys.exit(f"no row {sorted(unknown)}; the rows are {[row.name for row in known]}")
    rows = [row for row in known if row.name in arguments.rows or not arguments.rows]
    if arguments.growth:
        return report_growth([row for row in rows if row.name not in TRANSFERS], arguments.device)
    return report(rows, arguments.device, arguments.jobs)


if __name__ == "__main__":
    main()
    sys.exit("\n".join(f"failed: {command}" for command in FAILED) or None)
