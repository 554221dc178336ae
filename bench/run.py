"""Times anygpu, from R, beside its peers on one machine, and prints the ratios as Markdown."""

import argparse
import csv
import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import peers
from rows import CPU_ROWS, EMULATED_ROWS, GPU_ROWS, Row

Key = tuple[str, str, str]  # row, dtype, storage order


@dataclasses.dataclass
class Ours:
    milliseconds: float
    first_milliseconds: float
    error: float
    kernels: int
    base_r: float | None


def time_ours(rows: list[Row], device: str, profile: str = "full") -> dict[Key, Ours]:
    script = Path(__file__).with_name("ours.R")
    specs = [
        f"{r.name}:{r.work}:{'x'.join(map(str, r.extents))}:{int(r.base_r)}:{','.join(r.dtypes)}"
        for r in rows
    ]
    command = [os.environ.get("RSCRIPT", "Rscript"), str(script), device, *specs]
    env = os.environ | {"ANYGPU_PROFILE": profile}
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout
    results = {}
    for name, dtype, order, time, first, error, kernels, base_r in csv.reader(lines.splitlines()):
        base_time = None if base_r == "NA" else float(base_r)
        numbers = map(float, (time, first, error))
        results[name, dtype, order] = Ours(*numbers, int(kernels), base_time)
    return results


def report(row: Row, dtype: str, ours: dict[Key, Ours], device: str) -> str:
    """One line, for the storage order in which we do worse."""
    lines = []
    for order in row.orders:
        own = ours[row.name, dtype, order]
        times = peers.time_all(row, dtype, order, device)
        if own.base_r is not None:
            times["base R"] = own.base_r
        ratio = own.milliseconds / min(times.values()) if times else float("nan")
        listed = ", ".join(f"{peer} {time:.3f}" for peer, time in times.items()) or "none installed"
        cells = [row.name, dtype, order, f"{own.milliseconds:.3f}", listed, f"{ratio:.2f}"]
        lines.append((ratio, " | ".join([*cells, str(own.kernels), f"{own.error:.0e}"])))
    return f"| {max(lines)[1]} |"


def report_emulated(device: str) -> None:
    emulated = time_ours(EMULATED_ROWS, device, "baseline")
    native = time_ours([dataclasses.replace(row, base_r=False) for row in EMULATED_ROWS], device)
    columns = ["Emulated (ms)", "Native (ms)", "Cost", "Base R (ms)", "Speed-up", "First call (ms)"]
    print(f"| Row | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for row in EMULATED_ROWS:
        own, full = emulated[row.name, "f64", "-"], native[row.name, "f64", "-"].milliseconds
        time, base_r = own.milliseconds, own.base_r or float("nan")
        print(
            f"| {row.name} | {time:.3f} | {full:.3f} | {time / full:.1f} | {base_r:.0f} "
            f"| {base_r / time:.0f} | {own.first_milliseconds:.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu", help="a device name; the default is gpu")
    parser.add_argument("--emulated", action="store_true", help="time emulated doubles instead")
    parser.add_argument("rows", nargs="*", help="the rows to run; the default is all")
    arguments = parser.parse_args()
    if arguments.emulated:
        return report_emulated(arguments.device)
    known = CPU_ROWS if arguments.device == "cpu" else GPU_ROWS
    if unknown := set(arguments.rows) - {row.name for row in known}:
        sys.exit(f"no row {sorted(unknown)}; the rows are {[row.name for row in known]}")
    rows = [row for row in known if row.name in arguments.rows or not arguments.rows]

    ours = time_ours(rows, arguments.device)
    print("| Row | dtype | Order | anygpu (ms) | Peers (ms) | Ratio | Kernels | Error |")
    print("|---|---|---|---|---|---|---|---|")
    for row in rows:
        for dtype in row.dtypes:
            print(report(row, dtype, ours, arguments.device), flush=True)


if __name__ == "__main__":
    main()
