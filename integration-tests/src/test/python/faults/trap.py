"""Makes a fault happen once, at a stage. The test arms it with a file that has the name of the stage."""

import fcntl
import gc
import inspect
import os
import resource
import signal
import sys
import threading
import time

has_run = False


def path(name):
    return os.path.join(os.environ["TRAP"], name)


def reach(stage):
    try:
        os.rename(path(stage), path("sprung"))
    except FileNotFoundError:
        return None
    with open(path("sprung")) as file:
        fault = globals()[file.read().lower()]
    if fault in (kill, exit, stop, wait):
        start_children()
    os.rename(path("sprung"), path("reached"))
    return fault()


def start_children():
    """One that has all the worker's descriptors, and one that has none. Neither heeds SIGTERM."""
    if os.getsid(0) == os.getpid():
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        if not (forked := os.fork()):
            time.sleep(600)
            os._exit(0)
        spawned = os.posix_spawnp("sleep", ["sleep", "600"], os.environ)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        with open(path("children"), "a") as file:
            print(os.getpid(), forked, spawned, file=file)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def exit():
    os._exit(3)


def stop():
    signal.pthread_kill(threading.get_ident(), signal.SIGSTOP)


def memory():
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (1, limits[1]))
    try:
        bytearray(1 << 30)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def wait():
    while not os.path.exists(path("released")):
        time.sleep(0.001)


def error():
    raise ValueError("trapped")


def wrong_type():
    return 1.5


def frames_in_cycles() -> list[str]:
    """Those since the last call of this function, which turns the collector off."""
    gc.disable()
    gc.set_debug(gc.DEBUG_SAVEALL)
    gc.collect()
    names = [each.f_code.co_name for each in gc.garbage if inspect.isframe(each)]
    gc.set_debug(0)
    gc.garbage.clear()
    gc.collect()
    return names


def flood():
    for stream in sys.stdout, sys.stderr:
        stream.write("x" * 500_000 + "a line\n" * 2_000)
        os.write(stream.fileno(), bytes(range(256)) * 200)


def threads():
    threading.Thread(target=threading.Event().wait).start()


def fork():
    """Both children come back into the worker's code, which a script's may do too."""
    global is_child
    if not (child := os.fork()):
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    is_child = not (child := os.fork())
    assert is_child or os.waitpid(child, 0)[1] == 0


is_child = False


def refuse_pages(to_host: bool) -> None:
    """Makes the shared memory look full to one side, each of which asks for pages before it uses them."""
    if to_host:
        for descriptor in os.listdir("/proc/self/fd"):
            if "memfd:pyferry" in os.path.realpath(f"/proc/self/fd/{descriptor}"):
                fcntl.fcntl(int(descriptor), 1033, 0x10)  # F_ADD_SEALS, F_SEAL_FUTURE_WRITE
    else:
        allocate = os.posix_fallocate
        os.posix_fallocate = lambda file, start, size: allocate(file, start, size + (1 << 40))
