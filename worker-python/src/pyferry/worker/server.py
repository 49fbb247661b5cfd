"""The worker's main loop: read a frame, do what it says, answer."""

import importlib.util
import os
import struct
import sys
from contextlib import suppress

from pyferry.worker import frames, process, shapes, sources, spark, tasks
from pyferry.worker.connection import Connection
from pyferry.worker.errors import Cancelled, Failed, unusable
from pyferry.worker.frames import Json, ProtocolError
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Broken, Handler, Turn
from pyferry.worker.plans import read_plan
from pyferry.worker.profiles import Profiles
from pyferry.worker.targets import Targets

_OF_CALLS = frozenset({frames.DATA, frames.END, frames.CANCEL, frames.RESUME})


class Server:
    """Takes frames one at a time, in order, on the main thread."""

    def __init__(self, connection: Connection, guard: Guard) -> None:
        self._connection = connection
        self._calls = connection.calls
        self._guard = guard
        self._targets = Targets()
        self._profiles = Profiles()
        self._plan_requests: dict[int, Json] = {}
        self._plans: dict[int, Handler] = {}

    def serve(self) -> None:
        connection = self._connection
        while frame := connection.read():
            kind, flags, call, payload = frame
            if not call and kind != frames.RELEASE and kind != frames.ERROR:
                raise ProtocolError(f"frame type {kind} is not allowed for call 0")
            if kind == frames.OPEN:
                self._open(call, *frames.NUMBER.unpack(payload))
                connection.poll = bool(flags & frames.POLL)
            elif kind in _OF_CALLS:
                parts, done = self._turn(kind, flags, call, payload)
                if done:
                    self._calls.pop(call, None)
                if parts:
                    connection.send(parts)
            elif kind == frames.RELEASE:
                connection.release(payload)
            elif kind == frames.REQUEST:
                connection.send([frames.message(frames.REPLY, call, self._request(frames.fields(payload)))])
            elif kind == frames.ERROR:
                sys.exit(f"The host ended the connection: {frames.fields(payload).get('message')}")
            else:
                raise ProtocolError(f"frame type {kind} cannot come from the host now")

    def _open(self, call: int, plan: int) -> None:
        if call in self._calls:
            raise ProtocolError(f"call {call} is already open")
        try:
            self._calls[call] = (self._plans.get(plan) or self._plan(plan)).open()
        except Failed as failure:
            self._calls[call] = Broken(failure, self._plan_requests[plan]["shape"] == "scalar")

    def _turn(self, kind: int, flags: int, call: int, payload: bytes | bytearray) -> Turn:
        """Returning drops the last references to a body, so its RELEASE can go out with the answer."""
        body = self._connection.body(flags, payload) if kind == frames.DATA else None
        if body is None and payload:
            raise ProtocolError(f"frame type {kind} has no payload")
        if kind == frames.CANCEL:
            self._guard.forget(call)
        handler = self._calls.get(call)
        if handler is None:  # The frame crossed the call's DONE.
            return [], False
        self._guard.call = call
        tasks.of_turn = handler.task
        self._guard.profiler = self._profiles.running.get(handler.label)
        try:
            if body is not None:
                return handler.data(
                    call, body, frames.NUMBER.unpack_from(payload)[0], bool(flags & frames.LAST)
                )
            if kind != frames.CANCEL:
                return handler.end(call) if kind == frames.END else handler.resume(call)
        except Cancelled:
            pass
        return handler.cancel(call)

    def _request(self, request: Json) -> Json:
        try:
            if request["op"] == "load":
                return self._targets.load(request)
            if request["op"] == "plan":
                self._plan_requests[request["id"]] = request
                self._plan(request["id"])
                return {}
            if request["op"] == "broadcast":
                return self._targets.set_broadcast(request)
            if request["op"] == "profile":
                return self._profiles.switch(request)
            raise unusable(f"This worker does not know the request {request['op']!r}.")
        except Failed as failure:
            return {"error": failure.error}
        except ProtocolError:
            raise
        except Exception as error:
            return {"error": unusable(f"{type(error).__name__}: {error}", error).error}

    def _plan(self, key: int) -> Handler:
        if key not in self._plan_requests:
            raise ProtocolError(f"there is no plan {key}")
        try:
            plan = read_plan(self._plan_requests[key], self._targets)
            self._plans[key] = shapes.handler(plan, self._connection, self._guard)
        except (Failed, ProtocolError):
            raise
        except Exception as error:
            raise unusable(f"Preparing it raised {type(error).__name__}: {error}", error) from None
        return self._plans[key]

    def close(self) -> None:
        for call, handler in list(self._calls.items()):
            handler.cancel(call)
        self._targets.close()


def _hello() -> Json:
    has = importlib.util.find_spec
    capabilities = ["pickle", "packed", "values", *shapes.MODULES]
    if has("pyarrow") and has("numpy"):
        capabilities += ["arrow", "whole", "pyarrow", "numpy", *filter(has, ["pandas", "polars"])]
    # The secret is good for one connection, and the user's code has no need of it.
    return {
        "secret": os.environ.pop("PYFERRY_SECRET"),
        "python": sys.executable,
        "capabilities": capabilities,
    }


def main() -> None:
    directory = os.environ.pop("PYFERRY_DIRECTORY", None)
    process.prepare(directory)
    guard = Guard(directory)
    connection = Connection(os.environ.pop("PYFERRY_ADDRESS"))
    server = Server(connection, guard)
    status = 1
    try:
        welcome = connection.handshake(_hello())
        process.forward_logging(welcome.get("logLevel", "WARNING"))
        process.use_zone(welcome.get("zone", "UTC"))
        spark.stand_in(welcome.get("zone", "UTC"))
        sources.prepare(welcome.get("path", []), welcome.get("zone", "UTC"))
        server.serve()
        status = 0
    except ConnectionError:
        status = 0
    except (ProtocolError, struct.error) as error:
        with suppress(OSError):
            connection.send([frames.message(frames.ERROR, 0, {"message": str(error)})])
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    # The host fails the calls, and starts the grace period, however long the user's objects take to close.
    connection.close()
    try:
        server.close()
    finally:
        process.leave(status)
