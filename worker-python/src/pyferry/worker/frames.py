"""Encodes and decodes frames, without using a socket. protocol/SPEC.md has the layouts."""

import json
from collections.abc import Callable, Container
from struct import Struct
from typing import Any

VERSION = 1
MAX_PAYLOAD = 1 << 30
MAX_RESULT_BODY = MAX_PAYLOAD - 32
_FIRST_ALLOCATION = 8 << 20

HELLO, WELCOME, REQUEST, REPLY, OPEN, DATA, END, CANCEL = range(1, 9)
CREDIT, RESULT, FAILURE, DONE, RELEASE, ERROR, PAUSE, RESUME, COUNTS = range(9, 18)
CALLBACK, RETURN, THROW = range(18, 21)

LAST, SHARED, POLL, RECALLABLE, JOURNALED, SERVING = 1, 2, 4, 8, 16, 32

HEADER = Struct("<IBBHQ")
NUMBER = Struct("<Q")
PLACE = Struct("<QQ")
RESULT_HEAD = Struct("<IBBHQQQQQ")
_LONE = Struct("<QQQIIQQ")
"""An OPEN and the start of a DATA. Fields of a header that are only compared are read as one number."""
_LONE_OPENS = 8 | OPEN << 32, 8 | OPEN << 32 | POLL << 40
_LONE_DATA = DATA | LAST << 8
_FLAGS = {OPEN: POLL | RECALLABLE | JOURNALED, DATA: LAST | SHARED, RESULT: LAST | SHARED, FAILURE: LAST}
_ALLOWED_FLAGS = {kind: _FLAGS.get(kind, 0) for kind in range(HELLO, THROW + 1)} | {CALLBACK: SERVING}

Json = dict[str, Any]
Frame = tuple[int, int, int, bytes | bytearray]
"""Type, flags, call and payload."""


class ProtocolError(Exception):
    """The host broke the protocol."""


def frame(kind: int, call: int, payload: bytes = b"", flags: int = 0) -> bytes:
    return HEADER.pack(len(payload), kind, flags, 0, call) + payload


def message(kind: int, call: int, fields: Json) -> bytes:
    return frame(kind, call, to_json(fields))


def failure(call: int, rows: int, error: Json, flags: int) -> bytes:
    return frame(FAILURE, call, NUMBER.pack(rows) + to_json(error), flags)


def result_head(call: int, rows: int, times: tuple[int, int, int], body_size: int, flags: int) -> bytes:
    """All of a RESULT but its body, which follows without being copied."""
    return RESULT_HEAD.pack(32 + body_size, RESULT, flags, 0, call, rows, *times)


def to_json(fields: Json) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()


def opened(payload: bytes | bytearray) -> tuple[int, int]:
    """The plan of an OPEN, and its series or 0."""
    plan, series = PLACE.unpack(payload if len(payload) == PLACE.size else payload + bytes(NUMBER.size))
    return plan, series


def fields(payload: bytes | bytearray) -> Json:
    try:
        parsed = json.loads(payload)
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"a payload is not JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise ProtocolError("a payload is not a JSON object")
    return parsed


class Reader:
    """Cuts a stream of bytes into frames.

    ``receive`` returns some more bytes, and ``fill`` fills a buffer and returns how much it got. Both give
    nothing at the end of the stream.
    """

    def __init__(self, receive: Callable[[], bytes], fill: Callable[[memoryview], int]) -> None:
        self._receive = receive
        self._fill = fill
        self._data = b""
        self._at = 0

    def has_unread(self) -> bool:
        return self._at < len(self._data)

    def hand_over(self, other: "Reader") -> None:
        """Lets another reader go on where this one is. That one must have nothing unread."""
        other._data, other._at = self._data, self._at
        self._data, self._at = b"", 0

    def read_lone(self, plans: Container[int]) -> tuple[int, int, bool, bytes] | None:
        """Reads a whole call of one row in one step, if that is exactly what arrives next.

        Returns its id, its plan, its POLL flag and its body. Anything else is left for ``read``.
        """
        if self._at < len(self._data):
            return None
        self._data = data = self._receive()
        self._at = 0
        if len(data) > 48:
            opens, call, plan, size, kind, same, rows = _LONE.unpack_from(data)
            whole = kind == _LONE_DATA and rows == 1 and size == len(data) - 40
            if whole and opens in _LONE_OPENS and call == same != 0 and plan in plans:
                self._data = b""
                return call, plan, opens != _LONE_OPENS[0], data[48:]
        return None

    def read(self) -> Frame | None:
        """Returns the next frame, or None if the stream ends between frames."""
        data, at = self._data, self._at
        while len(data) - at < 16:
            more = self._receive()
            if not more:
                if len(data) > at:
                    raise ProtocolError("the stream ends inside a header")
                return None
            data, at = data[at:] + more, 0
        size, kind, flags, zero, call = HEADER.unpack_from(data, at)
        if kind not in _ALLOWED_FLAGS:
            raise ProtocolError(f"unknown frame type {kind}")
        if zero or flags & ~_ALLOWED_FLAGS[kind]:
            raise ProtocolError(f"frame type {kind} has reserved bits set")
        end = at + 16 + size
        if end <= len(data):
            self._data, self._at = data, end
            return kind, flags, call, data[at + 16 : end]
        self._data, self._at = b"", 0
        return kind, flags, call, self._finish(data[at + 16 :], size)

    def _finish(self, start: bytes, size: int) -> bytearray:
        """Reads the rest of a payload. The buffer grows as bytes arrive, in case ``size`` is wrong."""
        if size > MAX_PAYLOAD:
            raise ProtocolError(f"a payload of {size} bytes is over the limit of {MAX_PAYLOAD}")
        payload = bytearray(min(size, _FIRST_ALLOCATION))
        have = len(start)
        payload[:have] = start
        while have < size:
            if have == len(payload):
                payload += bytes(min(have, size - have))
            count = self._fill(memoryview(payload)[have:])
            if not count:
                raise ProtocolError("the stream ends inside a payload")
            have += count
        return payload
