"""How a Python side talks to the harness: a line for each request and answer, and tables in files."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

_BATCH_ROWS = 65_536
_BATCH_BYTES = 32 << 20


class Request(NamedTuple):
    """What a side is asked to load. Request.java and Job.java explain the fields."""

    function: str
    shape: str
    view: str
    mode: str
    returns: str
    input: str
    partitions: list[str]
    whole_job: bool
    thorough: bool

    @staticmethod
    def parse(text: str) -> "Request":
        fields = json.loads(text)
        fields |= fields["job"] | {"whole_job": fields["wholeJob"]}
        return Request(*(fields[name] for name in Request._fields))


def serve(name: str, *handlers: Callable[[str], object]) -> None:
    """Gives the side's name, then answers requests until the input ends. Side.java has the format."""
    by_name = {handler.__name__: handler for handler in handlers}
    print("=", name, flush=True)
    for line in sys.stdin:
        request, argument = line.rstrip("\n").split(" ", 1)
        print("=", by_name[request](argument), flush=True)


def batch_rows(table: pa.Table) -> int:
    """How many rows like these make a full batch."""
    return int(max(1, min(_BATCH_ROWS, _BATCH_BYTES * table.num_rows // max(1, table.nbytes))))


def read_table(file: str) -> pa.Table:
    return pa.ipc.open_stream(pa.memory_map(file)).read_all()


def write_table(file: str, table: pa.Table) -> str:
    # A new file, since another process may still have the old one mapped.
    Path(file).unlink(missing_ok=True)
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table, max_chunksize=batch_rows(table))
    return file
