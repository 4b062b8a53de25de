"""`make bench`: each kind of work against its peer. docs/speed.md has the method."""

import argparse
import json
from pkgutil import resolve_name

from benchmarks.places import OUT

_GROUPS = ["preparing", "training", "optimiser", "decoding", "rescoring"]
_LONG = ["quality", "scoring"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_GROUPS + _LONG)
    parser.add_argument("--full", action="store_true", help="also the rows that take long")
    given = parser.parse_args()
    OUT.mkdir(exist_ok=True)
    rows = []
    for group in given.only or _GROUPS + _LONG * given.full:
        for found in resolve_name(f"benchmarks.{group}:measure")():
            rows.append(found)
            print(
                ", ".join(
                    f"{k} {v:.4g}" if type(v) is float else f"{k} {v}" for k, v in found.items()
                ),
                flush=True,
            )
            (OUT / "results.json").write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
