"""The functions of ``posix``, written for Windows, which has no signals, forks or process groups."""

import _thread
import ctypes
import faulthandler
import mmap
import msvcrt
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes import byref, c_size_t, c_uint32, c_void_p, sizeof
from operator import methodcaller
from types import FrameType
from typing import TYPE_CHECKING, Any

from pyferry.worker.frames import NUMBER
from pyferry.worker.system.files import CalledInChild, SharedFile, create
from pyferry.worker.system.files import poller as poller

if TYPE_CHECKING:
    import asyncio

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p
_THIS_PROCESS = c_void_p(-1)
_SYNCHRONIZE, _FILE_GENERIC_READ, _INFINITE, _ONLY_ONCE = 0x100000, 0x120089, 0xFFFFFFFF, 8
_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000

_answers: dict[bytes, Callable[[], object]] = {}
"""What to do for each line that the host may write to stdin."""
_inbox = -1
"""The listening thread's own descriptor of ``interrupt``."""
_loop: "asyncio.AbstractEventLoop | None" = None

yield_core: Callable[[], object] = _kernel.SwitchToThread


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", c_size_t * 4),
    )


class _MemoryCounters(ctypes.Structure):
    """PROCESS_MEMORY_COUNTERS"""

    _fields_ = ("head", c_uint32 * 2), ("peak", c_size_t), ("working_set", c_size_t), ("rest", c_size_t * 6)


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def lead_children() -> None:
    """Puts the worker in a job object, which its children join too.

    The job's only handle closes when the worker ends, and Windows then kills every process in the job.
    """
    job, limits = (
        c_void_p(_checked(_kernel.CreateJobObjectW(None, None))),
        _JobLimits(flags=_KILL_ON_JOB_CLOSE),
    )
    _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, byref(limits), sizeof(limits)))
    _checked(_kernel.AssignProcessToJobObject(job, _THIS_PROCESS))
    # Otherwise a worker that has crashed would live on until someone closed a dialog.
    msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)


def end_children() -> None:
    """Does nothing, since the job from ``lead_children`` ends the children when the worker exits."""


def follow_host(lifeline: int, directory: str | None) -> None:
    # The host made the pipe. When the host ends, Windows itself calls TerminateProcess on the worker, which
    # works even while native code holds the GIL.
    maker = c_uint32()
    _checked(_kernel.GetNamedPipeServerProcessId(c_void_p(msvcrt.get_osfhandle(lifeline)), byref(maker)))
    host = c_void_p(_checked(_kernel.OpenProcess(_SYNCHRONIZE, False, maker)))
    when_ended = host, _kernel.TerminateProcess, _THIS_PROCESS, c_uint32(_INFINITE), _ONLY_ONCE
    _checked(_kernel.RegisterWaitForSingleObject(byref(c_void_p()), *when_ended))
    if directory:
        memory = create(directory, "memory")
        _answers[b"memory"] = lambda: os.write(memory, b"%d\n" % (_resident_bytes() // 1024))
    _thread.start_new_thread(_answer_host, (lifeline,))


def _answer_host(lifeline: int) -> None:
    with open(lifeline, "rb") as requests:
        for request in requests:
            with suppress(OSError, KeyError):
                _answers[request.strip()]()
    os._exit(1)


def _resident_bytes() -> int:
    counters = _MemoryCounters()
    _checked(_kernel.K32GetProcessMemoryInfo(_THIS_PROCESS, byref(counters), sizeof(counters)))
    return int(counters.working_set)


def open_inboxes(directory: str) -> tuple[int, int]:
    global _inbox
    _inbox = create(directory, "interrupt", os.O_RDONLY)
    return create(directory, "interrupt", os.O_RDONLY), create(directory, "probe", os.O_RDONLY)


def listen(
    stack: int, handler: Callable[[int, FrameType | None], None], is_running: Callable[[int], bool]
) -> None:
    def interrupt() -> None:
        # Some waits fail when they are woken, so the main thread is woken only if its call was cancelled.
        if any(call and is_running(call) for (call,) in NUMBER.iter_unpack(os.read(_inbox, 65536))):
            signal_main_thread()
        else:
            _thread.interrupt_main(signal.SIGBREAK)

    # SIGBREAK is used because libraries install handlers of their own for SIGINT.
    signal.signal(signal.SIGBREAK, handler)
    _answers.update({b"": interrupt, b"probe": lambda: faulthandler.dump_traceback(stack)})


def signal_main_thread() -> None:
    """Runs the handler that ``listen`` was given.

    ``interrupt_main`` only notes the signal, so this also wakes a ``time.sleep`` and the event loop.
    """
    _thread.interrupt_main(signal.SIGBREAK)
    if sleep_event := getattr(ctypes.pythonapi, "_PyOS_SigintEvent", None):
        sleep_event.restype = c_void_p
        _kernel.SetEvent(c_void_p(sleep_event()))
    if _loop and _loop.is_running():
        _loop.call_soon_threadsafe(lambda: None)


def share_file(directory: str | None, size: int) -> SharedFile:
    """Windows allocates the whole file when it is mapped, so ``reserve`` has nothing to do."""
    if directory is None:
        raise OSError("the worker has no directory")
    # Windows keeps a short-lived file in memory while it can.
    mapping = mmap.mmap(create(directory, "shared-memory", os.O_RDWR | os.O_SHORT_LIVED), size)
    return SharedFile(os.path.join(directory, "shared-memory"), mapping, lambda offset, length: None)


def new_event_loop() -> "asyncio.AbstractEventLoop":
    """The default loop of Windows cannot watch the host's socket."""
    import asyncio

    global _loop
    _loop = asyncio.SelectorEventLoop()
    return _loop


def after_fork(action: Callable[[], object]) -> None:
    """Does nothing, since no process forks on Windows."""


def for_child(descriptor: int) -> object:
    from multiprocessing import reduction

    handle = reduction.DupHandle(msvcrt.get_osfhandle(descriptor), _FILE_GENERIC_READ)
    return CalledInChild(msvcrt.open_osfhandle, CalledInChild(methodcaller("detach"), handle), os.O_RDONLY)


def changed_at(file: str) -> int:
    """On Windows, ``st_ctime`` is the time of creation, which for a copy is later than ``st_mtime``."""
    status = os.stat(file)
    return max(status.st_ctime_ns, status.st_mtime_ns)


def use_zone(zone: str) -> None:
    """The C library knows only the system's zone and fixed offsets.

    Python may have no rules for a named zone either, so the host gives that zone's offsets at some instants.
    """
    samples = [tuple(map(int, each.split(":"))) for each in os.environ.pop("PYFERRY_OFFSETS", "").split()]
    offsets = {offset for _, offset in samples}
    if len(offsets) == 1 or zone == "UTC":
        seconds = max(offsets, default=0)
        # TZ counts hours west of Greenwich, which is the opposite of ISO 8601.
        clock = time.strftime("%H:%M:%S", time.gmtime(abs(seconds)))
        os.environ["TZ"] = f"{'LOC' if seconds else 'UTC'}{'-' if seconds > 0 else '+'}{clock}"
        ctypes.CDLL("ucrtbase")._tzset()
        time.timezone = time.altzone = -seconds
        time.daylight, time.tzname = 0, (os.environ["TZ"][:3],) * 2
    elif any(time.localtime(instant).tm_gmtoff != offset for instant, offset in samples):
        sys.exit(
            f"The pool's time zone, {zone}, has daylight saving time and is not the system's, which Windows "
            "cannot give to a process. Give the pool the system's zone, or a fixed offset."
        )
