"""Time `supplylab check` on large files, and on files that exceed the input limits with 1 GB of memory.

usage: python benchmarks/reading.py [ORDER_LINES...]      It needs Linux.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import xlsxwriter

GB = 2**30


def measure_check(path: Path, memory_limit: int = resource.RLIM_INFINITY) -> tuple[int, float, float]:
    """Run `check` on `path` within `memory_limit` bytes, and return its exit status, CPU seconds and peak MB."""
    process = subprocess.Popen(
        [sys.executable, "-m", "supplylab", "check", path],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def write_company(directory: Path, line_count: int) -> Path:
    """Write 2,000 items, 500 customers and `line_count` order lines with US dates, and return their directory."""
    rng, directory = random.Random(0), directory / f"orders-{line_count}"
    dates = [f"{date(2027, 1, 1) + timedelta(day):%m/%d/%Y}" for day in range(730)]
    orders = (
        f"SO{n},C{rng.randrange(500)},I{rng.randrange(2000)},{rng.randint(1, 900)},{dates[day]},{dates[day + 9]}"
        for n in range(line_count)
        for day in [rng.randrange(720)]
    )
    tables = {
        "settings": ("setting,value", ["days,730", "start,2027-01-01"]),
        "sites": ("id", ["plant"]),
        "items": ("id,price", (f"I{n},20" for n in range(2000))),
        "offers": ("supplier,item,site,unit_cost", (f"acme,I{n},plant,9.5" for n in range(2000))),
        "customers": ("id,site", (f"C{n},plant" for n in range(500))),
        "orders": ("id,customer,item,quantity,placed,due", orders),
    }
    directory.mkdir()
    for name, (header, rows) in tables.items():
        with (directory / f"{name}.csv").open("w") as file:
            print(header, file=file)
            file.writelines(f"{row}\n" for row in rows)
    return directory


def write_oversized_files(directory: Path) -> Iterator[tuple[str, Path]]:
    """Write one file to `directory` for each input limit, and yield its description and path."""

    def write_file(name: str, text: str) -> Path:
        (directory / name).write_text(text)
        return directory / name

    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    yield "a YAML alias bomb", write_file("aliases.yaml", f"a0: &a0 [1]\n{aliases}")
    yield "a loop of `extends`", write_file("loop.yaml", "extends: loop.yaml")
    yield "a billion days", write_file("days.yaml", "days: 1000000000")
    rows = "".join(f"- {{customer: c, item: i, daily: 1, start: {n}}}\n" for n in range(2000))
    names = "items: [{id: i}]\ncustomers: [{id: c}]"
    yield "200 million sampled orders", write_file("drawn.yaml", f"days: 100000\n{names}\ndemand:\n{rows}")
    with (directory / "items.csv").open("w") as file:
        file.writelines(f"item-{n}\n" for n in range(3_000_000))
    yield "3 million rows of CSV", write_file("rows.yaml", "days: 9\nitems: items.csv")
    with (
        zipfile.ZipFile(directory / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as member,
    ):
        for _ in range(2048):
            member.write(b" " * 2**20)
    yield "a workbook that unpacks to 2 GB", directory / "packed.xlsx"
    with xlsxwriter.Workbook(directory / "corners.xlsx") as workbook:
        sheet = workbook.add_worksheet("items")
        sheet.write("A1", "id")
        sheet.write("XFD1048576", 1)
    yield "a sheet with a value in its last cell", directory / "corners.xlsx"


def main(sizes: list[int]) -> None:
    print("| file | result | CPU seconds | peak MB |\n| --- | --- | --: | --: |")
    with tempfile.TemporaryDirectory() as directory:
        cases = [
            (f"{size:,} order lines", write_company(Path(directory), size), resource.RLIM_INFINITY) for size in sizes
        ]
        for name, path, memory_limit in [*cases, *((*case, GB) for case in write_oversized_files(Path(directory)))]:
            status, seconds, peak_mb = measure_check(path, memory_limit)
            result = {0: "read", 2: "rejected"}.get(status, f"failed with status {status}")
            print(f"| {name} | {result} | {seconds:.1f} | {peak_mb:,.0f} |", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [20_000, 200_000, 2_000_000])
