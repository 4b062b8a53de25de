"""How accurate the scorer itself was measured to be."""

import csv

from nsmt_assets.locations import BUNDLED


def measured(language: str) -> list[str]:
    """A sentence for each measurement of this language."""
    with (BUNDLED / "accuracy.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["language"] == language]
    sentences = []
    for row in rows:
        value = f"{float(row['value']):.2f}"
        if row["ci_low"] and row["ci_high"]:
            value += f" ({float(row['ci_low']):.2f} to {float(row['ci_high']):.2f})"
        measure = row["measure"][:1].upper() + row["measure"][1:]
        sentences.append(f"{measure}: {value}, on {row['data']} (n = {int(row['n']):,}).")
    return sentences
