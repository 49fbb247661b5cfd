"""DuckDB's own Python UDFs, which run in its process, as a side. Usage: duckdb_peer.py CORES"""

import pkgutil
import sys

import duckdb

from exchange import Request, read_table, serve, write_table
from timing import mean_seconds, seconds


class DuckDb:
    _connection: duckdb.DuckDBPyConnection
    _query: str
    _rows: int

    def __init__(self, cores: int) -> None:
        self._cores = cores

    def load(self, text: str) -> str:
        """The function takes one long. The threads are as many as suit it, since they compete for the GIL."""
        request = Request.parse(text)
        table = read_table(request.input)
        self._rows = table.num_rows
        self._connection = duckdb.connect()
        self._connection.from_arrow(table).create("input")
        kind = "native" if request.view == "VALUES" else "arrow"
        function = pkgutil.resolve_name(request.function)
        self._connection.create_function("f", function, ["long"], request.returns, type=kind)
        self._query = "SELECT f(#1) FROM input" + (
            " WHERE #1 % 100 = 0" if request.shape == "FILTERED" else ""
        )
        threads = min(range(1, self._cores + 1), key=self._trial)
        self._connection.execute(f"SET threads = {threads}")
        return f"DuckDB {duckdb.__version__} ({kind} UDF, threads = {threads})"

    def measure(self, least_seconds: str) -> float:
        return self._rows / mean_seconds(float(least_seconds), self._seconds)

    def write(self, file: str) -> str:
        return write_table(file, self._connection.sql(self._query).to_arrow_table())

    def _trial(self, threads: int) -> float:
        self._connection.execute(f"SET threads = {threads}")
        return min(self._seconds() for _ in range(2))

    def _seconds(self) -> float:
        query = f"SELECT count(COLUMNS(*)) FROM ({self._query})"
        return seconds(lambda: self._connection.execute(query).fetchall())


if __name__ == "__main__":
    side = DuckDb(int(sys.argv[1]))
    serve("DuckDB", side.load, side.measure, side.write)
