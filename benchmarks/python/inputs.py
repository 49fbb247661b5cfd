"""Writes the seeded input that every side of a workload reads. It serves requests as a side does."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from columns import KINDS
from exchange import read_table, serve, write_table


def generate(request: str) -> str:
    file, rows, kinds = json.loads(request)
    random = np.random.default_rng(0)
    columns = {f"{kind}{index}": KINDS[kind](random, rows) for index, kind in enumerate(kinds)}
    return write_table(file, pa.table(columns))


def partition(request: str) -> None:
    """Copies a table to several Parquet files, an equal run of rows to each."""
    file, partitions = json.loads(request)
    table = read_table(file)
    rows = -(-table.num_rows // len(partitions))
    for index, name in enumerate(partitions):
        pq.write_table(table.slice(index * rows, rows), name, compression="none", use_dictionary=False)


if __name__ == "__main__":
    serve("inputs", generate, partition)
