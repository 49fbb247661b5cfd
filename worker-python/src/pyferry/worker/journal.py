"""Tells the host how far this worker has got, in a file that it can read during a hang and after a crash.

protocol/SPEC.md has the layout. The worker always writes its progress first and looks for a recall second.
So once the host has recalled a call and then read the file, no row that it did not see there can start.
"""

import mmap

from pyferry.worker import frames, process, system

BEGUN, RECALLED, CALL = range(3)
MAX_ROWS = 16_384
_MARKS_START = 64
ENTRIES_START = _MARKS_START + 4 * MAX_ROWS
_SIZE = 1 << 19


def _map(path: str) -> "mmap.mmap | None":
    try:
        with open(path, "w+b") as file:
            # Written in full now, when a full disk is an error and not a SIGBUS in the middle of a call.
            file.write(bytes(_SIZE))
            file.flush()
            return mmap.mmap(file.fileno(), _SIZE)
    except OSError:
        return None


class Journal:
    def __init__(self, directory: str | None) -> None:
        shared = _map(f"{directory}/journal") if directory else None
        self.is_shared = shared is not None
        """Whether the host can read the journal. If it cannot, it merges only calls that may run twice."""
        self.file = mmap.mmap(-1, _SIZE) if shared is None else shared
        self.words = memoryview(self.file)[:_MARKS_START].cast("Q")
        self.marks = memoryview(self.file)[_MARKS_START:ENTRIES_START].cast("I")
        self.call = self.flags = self.rows = 0
        """The current turn's call, its flags from OPEN, and how many of its rows have a mark."""
        self.series = 0
        """The series that OPEN said the call belongs to, or 0."""
        system.after_fork(self._disown)

    def _disown(self) -> None:
        """A forked child that comes back into the worker's code gets ValueError for any use."""
        self.words.release()
        self.marks.release()
        self.file.close()

    def begin(self, call: int, flags: int) -> bool:
        """Notes that the call's code may now run. Returns False if it must not."""
        words = self.words
        if call > words[BEGUN]:
            words[BEGUN] = call
        return not flags & frames.RECALLABLE or words[RECALLED] < call

    def reset(self, call: int, flags: int, rows: int, series: int = 0) -> None:
        """Prepares for the rows of one DATA frame."""
        self.call, self.flags, self.series, self.rows = call, flags, series, 0
        if flags & frames.JOURNALED:
            if rows > MAX_ROWS:
                raise frames.ProtocolError(f"a journaled call has more than {MAX_ROWS} rows")
            self.file[_MARKS_START : _MARKS_START + 4 * rows] = bytes(4 * rows)
            self.file.seek(ENTRIES_START)
            self.words[CALL] = call

    def finish_row(self, entry: bytes) -> bool:
        """Returns whether the call has to stop here: it was recalled, or the entry does not fit.

        The loops in ``shapes/rows.py`` do the same in line, for the rows that succeed.
        """
        try:
            if self.flags & frames.JOURNALED:
                self.file.write(entry)
                self.marks[self.rows] = self.file.tell()
                self.rows += 1
            return self.words[RECALLED] >= self.call
        except ValueError:
            process.leave_if_forked()
            return True
