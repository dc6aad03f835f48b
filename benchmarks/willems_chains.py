"""Simulate a year of each of Willems's 38 chains under `mrp`, and print its fill rate, CPU time and memory.

usage: python benchmarks/willems_chains.py WORKBOOK [CHAIN...]      examples/willems.py credits the data
"""

import resource
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import supplylab
from examples.willems import build_chain, compute_service_level


def main(workbook: str, numbers: list[int]) -> None:
    print("| chain | stages | stated service | fill rate | CPU seconds | peak MB so far |\n" + "| --: " * 6 + "|")
    for number in numbers:
        start = time.process_time()
        scenario = build_chain(workbook, number)
        fill_rate = supplylab.run(scenario, "mrp", replications=1, journal=False).mean("fill_rate")
        seconds, peak_mb = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        cells = f"{len(scenario.items):,} | {compute_service_level(scenario):.1%} | {fill_rate:.1%}"
        print(f"| {number} | {cells} | {seconds:.1f} | {peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], [int(number) for number in sys.argv[2:]] or list(range(1, 39)))
