"""Lets a debugger attach to the worker, through debugpy."""

import os
import socket
import sys
import threading
import time

_HOST = "127.0.0.1"


def listen(port: int) -> None:
    """Listens once the port is free. After a reload, the old worker holds the port until it exits."""
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    try:
        import debugpy
    except ModuleNotFoundError:
        sys.exit(f"debug(...) needs debugpy. Run: {sys.executable} -m pip install debugpy")
    debugpy.configure(subProcess=False)

    def when_free() -> None:
        while not _is_free(port):
            time.sleep(0.05)
        debugpy.listen((_HOST, port))
        print(f"A debugger can attach to {_HOST}:{port}. No time limits apply.", file=sys.stderr)

    if _is_free(port):
        when_free()
    else:
        print(f"Port {port} is in use. A debugger can attach once it is free.", file=sys.stderr)
        threading.Thread(target=when_free, name="pyferry-debug", daemon=True).start()


def _is_free(port: int) -> bool:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError:
        return False
    return True
