"""Run every benchmark, each in a process of its own so that none warms another."""

import subprocess
import sys

LIBRARY = (
    "path_products",
    "paths",
    "training",
    "network",
    "degree_map",
    "race",
    "reading",
    "fitting",
    "accuracy",
    "false_skill",
)
DASHBOARD = ("response", "cold_start", "load")

if __name__ == "__main__":
    for name in LIBRARY + DASHBOARD:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
