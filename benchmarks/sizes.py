"""Time every command, its Python call and the MCP queries on a generated company, and check how run time scales.

usage: python benchmarks/sizes.py [small] [middle] [large] [growth]      Default: all. It needs Linux.
"""

import asyncio
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import timeit

import mcp
from company import SIZES, build_company, write_csv_directory

import supplylab
from supplylab.agent.tools import QUERIES
from supplylab.interfaces.mcp_server import build_server

OUTAGE = "add events[supplier-1, closed, 100, days=21]"
VARY = "customers.patience=7,21"
# A child's `ru_maxrss` includes its parent's peak memory, so the child saves its own /proc status.
MONITORED_MAIN = (
    "import atexit, shutil; atexit.register(shutil.copyfile, '/proc/self/status', 'status'); import supplylab.__main__"
)
ONE_RUN = {"replications": 1}
# Each job is a command, its options, and the number of `SIZES` at which it finishes within minutes.
JOBS: list[tuple[str, dict[str, object], int]] = [
    ("check", {}, 3),
    ("run", {"planner": "current", **ONE_RUN}, 3),
    ("run", {"planner": "current", **ONE_RUN, "out": "out"}, 3),
    ("run", ONE_RUN, 3),
    ("run", {**ONE_RUN, "out": "out"}, 3),
    ("explain", {"planner": "current"}, 3),
    ("compare", {"set": OUTAGE, **ONE_RUN}, 3),
    ("sweep", {"vary": VARY, **ONE_RUN}, 2),
    ("test", {"planner": "current", "baseline": "baseline.yaml", "update": True, "replications": 2}, 3),
    ("plan", {"planner": "mrp"}, 2),
    ("tune", ONE_RUN, 2),
    ("stress", ONE_RUN, 2),
    ("bound", ONE_RUN, 1),
]
# Each case is a label, the changed arguments of `build_company`, and the number of replications.
GROWTH: list[tuple[str, dict[str, int], int]] = [
    ("items", {"items": 3_000}, 2),
    ("items, with their orders", {"items": 3_000, "orders": 100_000}, 2),
    ("orders", {"orders": 100_000}, 2),
    ("days, with their orders", {"days": 2_000, "orders": 100_000}, 2),
    ("replications", {}, 20),
]
READING_COUNT = 9
PARALLEL_COMMANDS = "run", "compare", "sweep", "test", "stress", "bound"


def measure_command(name: str, options: dict[str, object], directory: Path) -> tuple[float, float]:
    """Run the command `name` on the scenario in `directory`, and return its CPU seconds and peak MB."""
    flags = [word for key, value in options.items() for word in (f"--{key}", str(value))[: 1 + (value is not True)]]
    jobs = ["--jobs", "1"] * (name in PARALLEL_COMMANDS)
    command = [sys.executable, "-c", MONITORED_MAIN, name, directory, *flags, *jobs]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, int(Path("status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def call_api(name: str, options: dict[str, object], scenario: supplylab.Scenario) -> None:
    """Call the Python equivalent of the command `name` with `options`."""
    arguments = {"changes" if key == "set" else key: value for key, value in options.items() if key != "out"}
    arguments |= {"jobs": 1} if name in PARALLEL_COMMANDS else {}
    arguments |= {"journal": "out" in options} if name == "run" else {}
    report = getattr(supplylab, "gate" if name == "test" else name)(scenario, **arguments)
    if "out" in options:
        report.save("out")


def measure_seconds(function: Callable[..., object], *arguments: object, **options: object) -> float:
    """Return the CPU seconds of one call of `function`."""
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


async def find_slowest_query(scenario: supplylab.Scenario) -> tuple[float, str]:
    """Return the CPU seconds and name of the slowest MCP query for one product on day 100, with the SDK's client."""
    session, order = supplylab.Session(scenario), scenario.orders[0]
    values, timings = {"item": order.item, "destination": order.customer}, []
    async with mcp.Client(build_server(session)) as client:
        await client.list_tools()
        await client.call_tool("advance", {"days": 100})
        gc.collect()  # frees the earlier jobs' objects, which a server would not hold
        for name, tool in QUERIES.items():
            arguments = {key: value for key, value in values.items() if key in tool.parameters.model_fields}
            start = time.process_time()
            response = await client.call_tool(name, arguments)
            assert not response.is_error, response
            timings.append((time.process_time() - start, name))
    return max(timings)


def time_size(size: str) -> None:
    """Print the time and memory of each job for the company `size`, a key of `SIZES`."""
    directory = write_csv_directory(build_company(**SIZES[size]), Path(size))
    scenario = supplylab.load(directory)
    print(f"\n{size}: {SIZES[size]}\n\n| job | command, s | peak MB | Python call, s |\n| --- | --: | --: | --: |")
    for name, options, size_count in JOBS:
        if list(SIZES).index(size) < size_count:
            seconds, peak_mb = measure_command(name, options, directory)
            label = " ".join([name, *(f"--{key} {options[key]}" for key in ("planner", "out") if key in options)])
            api_seconds = measure_seconds(call_api, name, options, scenario)
            print(f"| `{label}` | {seconds:.1f} | {peak_mb:,.0f} | {api_seconds:.1f} |", flush=True)
    seconds, name = asyncio.run(find_slowest_query(scenario))
    print(f"\nThe report is {Path('out/report.html').stat().st_size / 1e6:.1f} MB.", end=" ")
    print(f"The slowest MCP query is `{name}`, at {1000 * seconds:.0f} ms.")


def time_growth() -> None:
    """Print how run time scales when each dimension of the company grows tenfold."""
    base = {"items": 300, "sites": 5, "suppliers": 20, "orders": 10_000, "days": 200}
    small = supplylab.load(build_company(**base))

    def simulate(scenario: supplylab.Scenario = small, replications: int = 2, jobs: int = 1) -> None:
        supplylab.run(scenario, "current", replications=replications, jobs=jobs, journal=False)

    simulate()  # loads libraries
    print(f"\n| ten times the | takes so many times as long | range of {READING_COUNT} readings |\n| --- | --: | --: |")
    for label, changes, replications in GROWTH:
        large, ratios = supplylab.load(build_company(**base | changes)), []
        for _ in range(READING_COUNT):  # the machine's speed drifts, so each reading is divided by the adjacent ones
            before, during, after = (measure_seconds(simulate, *case) for case in ((), (large, replications), ()))
            ratios.append(2 * during / (before + after))
        print(f"| {label} | {median(ratios):.1f} | {min(ratios):.1f} to {max(ratios):.1f} |", flush=True)
    directory = write_csv_directory(build_company(**base), Path("growth"))
    peaks = [measure_command("run", {"planner": "current", "replications": n}, directory)[1] for n in (10, 100)]
    print(f"\nPeak memory is {peaks[0]:.0f} MB for 10 replications, and {peaks[1]:.0f} MB for 100.", end=" ")
    serial, parallel = (timeit(partial(simulate, small, 200, n), "import gc; gc.enable()", number=1) for n in (1, 2))
    print(f"Two processes simulate 200 replications {serial / parallel:.2f} times as fast as one, by the wall clock.")


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        os.chdir(directory)
        for part in sys.argv[1:] or [*SIZES, "growth"]:
            time_growth() if part == "growth" else time_size(part)
