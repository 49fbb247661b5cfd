"""Bodies as Arrow IPC messages."""

from typing import Any

import pyarrow as pa

from pyferry.worker.answers import Body, Unwritten
from pyferry.worker.arrow import lists
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.connection import SHARED_BODY_BYTES
from pyferry.worker.errors import not_utf8
from pyferry.worker.types import Type
from pyferry.worker.values.columns import Column

_END_OF_STREAM_BYTES = 8


class Ipc:
    packs = lists.PACKS

    def __init__(self, columns: list[Type], result: Type) -> None:
        self._input = pa.schema([(kind.name, arrow_type(kind)) for kind in columns])
        self._output = pa.schema([("result", arrow_type(result))])
        self._framing = self._output.serialize().size + _END_OF_STREAM_BYTES

    def read(self, body: memoryview) -> list[Any]:
        """The arrays lie in the body, which they keep alive."""
        arrays: list[Any] = pa.ipc.read_record_batch(pa.py_buffer(body), self._input).columns
        return arrays

    def write(self, native: Any) -> Body:
        batch = pa.RecordBatch.from_arrays([native], schema=self._output)
        size = pa.ipc.get_record_batch_size(batch)
        if size < SHARED_BODY_BYTES:
            return bytes(batch.serialize())

        # Only a stream writer can write to memory of our choosing. It adds a schema, which the host skips.
        def write(target: memoryview) -> None:
            with pa.ipc.new_stream(pa.FixedSizeBufferWriter(pa.py_buffer(target)), self._output) as stream:
                stream.write_batch(batch)

        return Unwritten(size + self._framing, write)

    def cut(self, native: Any, start: int, end: int) -> Any:
        return native[start:end]

    def to_column(self, native: Any, kind: Type) -> Column:
        try:
            return lists.to_column(native, kind)
        except UnicodeDecodeError as error:
            raise not_utf8(error) from None

    def from_column(self, column: Column, kind: Type) -> Any:
        return lists.to_array(column, kind)

    def join(self, natives: list[Any], kind: Type) -> Any:
        try:
            return pa.concat_arrays(natives)
        except pa.ArrowInvalid:
            raise lists.too_large() from None

    pass_on = join

    def struct(self, natives: list[Any], kind: Type, rows: int) -> Any:
        return pa.Array.from_buffers(arrow_type(kind), rows, [None], children=natives)
