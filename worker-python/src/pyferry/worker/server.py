"""The worker's main loop: read a frame, do what it says, answer."""

import importlib.util
import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from pyferry.worker import frames, logs, process, shapes, sources, system, tasks
from pyferry.worker.connection import Connection, Parts
from pyferry.worker.errors import Cancelled, Failed, Forked, described, unusable
from pyferry.worker.frames import Json, ProtocolError
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Broken, Handler, Turn
from pyferry.worker.plans import read_plan
from pyferry.worker.profiles import Profiles
from pyferry.worker.spark import stand_in
from pyferry.worker.targets import Targets

_OF_CALLS = frozenset({frames.DATA, frames.END, frames.CANCEL, frames.RESUME})


class Server:
    """Takes frames one at a time, in order, on the main thread."""

    def __init__(self, connection: Connection, guard: Guard, targets: Targets) -> None:
        self._connection = connection
        self._calls = connection.calls
        self._guard = guard
        self._targets = targets
        self._profiles = Profiles()
        self._plan_requests: dict[int, Json] = {}
        self._plans: dict[int, Handler] = {}
        self._lone_plans: dict[int, tuple[Callable[[int, bytes], Parts], tasks.Facts | None]] = {}
        self._objects: dict[int, range] = {}
        """The ids of each created object's plans."""
        self._opened = 0, 0, 0
        """The latest call, its flags and its series. They apply to the DATA that follows its OPEN."""
        self._fault: BaseException | None = None
        self.answer: Callable[[Json], Json] = self._request
        """Gives the reply to a request. A template replaces it with a function that wraps it."""
        connection.serve_frame = self._serve_inside_call

    def serve(self) -> None:
        connection, guard, lone_plans = self._connection, self._guard, self._lone_plans
        while True:
            lone = None if self._profiles.running else connection.read_lone(lone_plans)
            if lone is None:
                if not self._serve_frame():
                    return
                continue
            guard.call, plan, connection.poll, body = lone
            guard.profiler = None
            guard.journal.begin(guard.call, 0)
            answer, tasks.of_turn = lone_plans[plan]
            try:
                connection.send(answer(guard.call, body))
            except Cancelled:
                connection.send([frames.frame(frames.DONE, guard.call)])
            del answer  # It would keep the function's object alive after the host has dropped it.

    def _serve_inside_call(self) -> bool:
        """Serves a frame while a call waits for a callback.

        An error is kept in ``_fault`` and raised later, since the user's code is on the stack and might catch
        it.
        """
        connection = self._connection
        before, connection.inside_call = connection.inside_call, True
        try:
            return self._fault is None and self._serve_frame()
        except BaseException as error:
            self._fault = error
            return False
        finally:
            connection.inside_call = before

    def _serve_frame(self) -> bool:
        connection = self._connection
        frame = connection.read()
        if frame is None:
            return False
        kind, flags, call, payload = frame
        if not call and kind != frames.RELEASE and kind != frames.ERROR:
            raise ProtocolError(f"frame type {kind} is not allowed for call 0")
        if kind == frames.OPEN:
            self._open(call, flags, *frames.opened(payload))
        elif kind in _OF_CALLS:
            parts, done = self._turn(kind, flags, call, payload)
            if self._fault is not None:
                raise self._fault
            if done:
                self._calls.pop(call, None)
            if parts:
                connection.send(parts)
        elif kind == frames.RELEASE:
            connection.release(payload)
        elif kind == frames.REQUEST:
            self._guard.journal.begin(call, 0)
            tasks.of_turn = None  # A module that is imported now must not count for the last call's task.
            connection.send([frames.message(frames.REPLY, call, self.answer(frames.fields(payload)))])
        elif kind in (frames.RETURN, frames.THROW):
            pass  # The relay has delivered it, or it crossed its call's DONE.
        elif kind == frames.ERROR:
            sys.exit(f"The host ended the connection: {frames.fields(payload).get('message')}")
        else:
            raise ProtocolError(f"frame type {kind} cannot come from the host now")
        return True

    def _open(self, call: int, flags: int, plan: int, series: int) -> None:
        if call in self._calls:
            raise ProtocolError(f"call {call} is already open")
        tasks.of_turn = None  # Preparing the plan may retry an import.
        try:
            handler = (self._plans.get(plan) or self._plan(plan)).open()
        except Failed as failure:
            handler = Broken(failure, self._plan_requests[plan]["shape"] == "scalar")
        self._connection.poll = bool(flags & frames.POLL)
        # A call counts as begun before its input is read, since reading that can run out of memory.
        if handler.awaits or self._guard.journal.begin(call, flags):
            self._calls[call] = handler
            self._opened = call, flags, series
            if "callbacks" in self._plan_requests[plan]:
                self._connection.relay().open(call)
        else:
            self._connection.send([frames.frame(frames.DONE, call)])

    def _turn(self, kind: int, flags: int, call: int, payload: bytes | bytearray) -> Turn:
        """Gives a frame to its call's handler.

        This is a method of its own so that the body is dropped when it returns, and the body's RELEASE can go
        out with the answer.
        """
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
                (rows,) = frames.NUMBER.unpack_from(payload)
                _, opened_with, series = self._opened if call == self._opened[0] else (call, 0, 0)
                self._guard.journal.reset(call, opened_with, rows, series)
                return handler.data(call, body, rows, bool(flags & frames.LAST))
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
            if request["op"] == "create":
                return self._create(request)
            if request["op"] == "broadcast":
                return self._targets.set_broadcast(request)
            if request["op"] == "drop":
                for key in request["id"], *self._objects.pop(request["id"], ()):
                    for known in self._plan_requests, self._plans, self._lone_plans:
                        known.pop(key, None)
                self._connection.has_objects = bool(self._objects)
                return self._targets.drop(request["id"])
            if request["op"] == "profile":
                return self._profiles.switch(request)
            raise unusable(f"This worker does not know the request {request['op']!r}.")
        except Failed as failure:
            return {"error": failure.error}
        except ProtocolError:
            raise
        except Exception as error:
            return {"error": unusable(described(error), error).error}

    def _create(self, request: Json) -> Json:
        """The object gets its own copy of each plan, which is prepared when a call first needs it."""
        self._targets.create(request)
        key = request["id"]
        self._objects[key] = range(key + 1, key + 1 + len(request["plans"]))
        self._connection.has_objects = True
        for own, shared in zip(self._objects[key], request["plans"]):
            plan = self._plan_requests[shared]
            self._plan_requests[own] = plan | {
                "functions": [each | {"target": key} for each in plan["functions"]]
            }
        return {}

    def _plan(self, key: int) -> Handler:
        if key not in self._plan_requests:
            raise ProtocolError(f"there is no plan {key}")
        try:
            plan = read_plan(self._plan_requests[key], self._targets)
            self._plans[key] = handler = shapes.handler(plan, self._connection, self._guard)
        except (Failed, ProtocolError):
            raise
        except Exception as error:
            raise unusable(f"Preparing it raised {described(error)}", error) from None
        if handler.lone and "callbacks" not in plan.request:
            self._lone_plans[key] = handler.lone, handler.task
        return handler

    def close(self) -> None:
        for call, handler in list(self._calls.items()):
            handler.cancel(call)
            if not handler.awaits:
                del self._calls[call]
        if event_loop := sys.modules.get("pyferry.worker.event_loop"):
            event_loop.finish(lambda: not self._calls)
        self._targets.close()


def _hello(guard: Guard) -> Json:
    has = importlib.util.find_spec
    capabilities = [
        "pickle",
        "packed",
        "sparse",
        "series",
        "values",
        "drop",
        "exceptions",
        "remedies",
        "json",
        "objects",
        "callbacks",
        "range",
        "partitions",
        "analyze",
        "interrupts",
        "logs",
        "counters",
        *shapes.MODULES,
    ]
    if sys.platform == "linux":
        capabilities.append("fork")
    if guard.journal.is_shared:
        capabilities.append("journal")
    if has("pyarrow") and has("numpy"):
        capabilities += ["arrow", "whole", "pyarrow", "numpy", *filter(has, ["pandas", "polars"])]
    # The secret is good for one connection, and the user's code has no need of it.
    return {
        "secret": os.environ.pop("PYFERRY_SECRET"),
        "python": sys.executable,
        "capabilities": capabilities,
    }


def main() -> None:
    process.configure()
    # WELCOME names the zone too, but only a failure before HELLO fails the pool's start.
    if zone := os.environ.pop("PYFERRY_ZONE", None):
        system.use_zone(zone)
    if port := os.environ.pop("PYFERRY_DEBUG_PORT", None):
        from pyferry.worker import debugging

        debugging.listen(int(port))
    targets = Targets()
    with suppress(Forked):
        _serve_host(targets, _set_up)
    # This is a template's fork. It starts again with a connection of its own, and keeps what was loaded.
    _serve_host(targets, lambda server, welcome: None)


def _set_up(server: Server, welcome: Json) -> None:
    logs.forward(welcome.get("logLevel", "WARNING"))
    system.use_zone(welcome.get("zone", "UTC"))
    stand_in.install(welcome.get("zone", "UTC"))
    sources.prepare(welcome.get("path", []), welcome.get("zone", "UTC"))
    if os.environ.pop("PYFERRY_TEMPLATE", None):
        from pyferry.worker.template import Template

        server.answer = Template(server.answer).answer


def _serve_host(targets: Targets, set_up: Callable[[Server, Json], None]) -> NoReturn:
    directory = os.environ.pop("PYFERRY_DIRECTORY", None)
    process.prepare(directory)
    guard = Guard(directory)
    connection = Connection(os.environ.pop("PYFERRY_ADDRESS"))
    server = Server(connection, guard, targets)
    status = 1
    try:
        welcome = connection.handshake(_hello(guard), directory)
        set_up(server, welcome)
        if welcome.get("logOrigins"):
            logs.note_origins(guard.running_call)
        server.serve()
        status = 0
    except Forked:
        raise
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
