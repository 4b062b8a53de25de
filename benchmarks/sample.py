"""Prints a table's header and a random sample of its rows, the same each time.

python benchmarks/sample.py FILE.tsv.gz ROWS
"""

import gzip
import random
import sys

if __name__ == "__main__":
    with gzip.open(sys.argv[1]) as file:
        header, *rows = file
    sys.stdout.buffer.writelines([header, *random.Random(1).sample(rows, int(sys.argv[2]))])
