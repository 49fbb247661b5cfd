"""Repeats or cuts a table, so that it is one full batch: fill_batch.py INPUT OUTPUT"""

import sys

import pyarrow as pa

from exchange import batch_rows, read_table, write_table


def main(source: str, target: str) -> None:
    table = read_table(source)
    rows = batch_rows(table)
    copies = -(-rows // table.num_rows)
    write_table(target, pa.concat_tables([table] * copies).slice(0, rows).combine_chunks())


if __name__ == "__main__":
    main(*sys.argv[1:])
