"""The memory shared with the host. The host writes the first half, and the worker the second."""

import weakref
from bisect import insort

from pyferry.worker import system
from pyferry.worker.frames import Json, ProtocolError

_HALF = 64 << 20


class SharedMemory:
    def __init__(self, directory: str | None) -> None:
        self._file = system.share_file(directory, 2 * _HALF)
        self._bytes = memoryview(self._file.mapping)
        self._read_only = self._bytes.toreadonly()
        self._regions: list[tuple[int, int]] = []
        self._reserved = _HALF
        self._lent: dict[int, weakref.ref[memoryview]] = {}
        self.returned: list[int] = []
        """The offsets of the host's bodies that nothing refers to any more."""

    def offer(self) -> Json:
        return {"path": self._file.path, "bytes": 2 * _HALF}

    def read(self, offset: int, size: int) -> memoryview:
        """Lends a body. A function may keep its input, so it is returned only when the view is dropped.

        Whatever reads the view in place must hold the view itself, as a pyarrow buffer does.
        """
        if offset + size > _HALF:
            raise ProtocolError("a body lies outside the host's half of the shared memory")
        view = self._read_only[offset : offset + size]
        self._lent[offset] = weakref.ref(view, lambda _: self._give_back(offset))
        return view

    def _give_back(self, offset: int) -> None:
        del self._lent[offset]
        self.returned.append(offset)

    def allocate(self, size: int) -> tuple[int, memoryview] | None:
        """Finds the first gap that fits, or None. It never waits."""
        start = _HALF
        for taken, end in self._regions:
            if taken - start >= size:
                break
            start = end
        end = (start + size + 63) & ~63
        if end > 2 * _HALF or not self._reserve(end):
            return None
        insort(self._regions, (start, end))
        return start, self._bytes[start : start + size]

    def _reserve(self, end: int) -> bool:
        if end > self._reserved:
            try:
                self._file.reserve(self._reserved, end - self._reserved)
            except OSError:
                return False
            self._reserved = end
        return True

    def release(self, offset: int) -> None:
        for region in self._regions:
            if region[0] == offset:
                self._regions.remove(region)
                return
        raise ProtocolError(f"RELEASE names the offset {offset}, which the host does not hold")
