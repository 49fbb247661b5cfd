"""The callables that stand for a call's Java callbacks."""

import asyncio
import pickle
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator
from concurrent.futures import Future
from contextlib import nullcontext
from typing import Any

from pyferry.exceptions import JavaException
from pyferry.worker import frames, hints, process
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import PACKED_KINDS
from pyferry.worker.errors import Cancelled, Failed
from pyferry.worker.frames import Json
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Function, Plan
from pyferry.worker.relay import Answer
from pyferry.worker.shapes.generator_call import async_iterable_of, close_items, iterator_of
from pyferry.worker.signatures import Hint
from pyferry.worker.types import Type
from pyferry.worker.values.columns import unpack
from pyferry.worker.values.from_python import from_python_for
from pyferry.worker.values.place import Place
from pyferry.worker.values.snapshot import snapshot_for
from pyferry.worker.values.to_python import to_python_for


def attach(plan: Plan, connection: Connection, guard: Guard) -> Plan:
    """Returns the plan with a function that gets a callable for each callback's column."""
    (planned,) = plan.functions
    forms = {
        each["column"]: _Form(each, planned.label, planned.hints[each["column"]].value)
        for each in plan.request["callbacks"]
    }
    is_async = planned.signature.is_async

    def adapt(target: Function) -> Function:
        function = planned.adapt(target)

        def begin(row: tuple[Any, ...]) -> tuple[_Dialogue, list[Any]]:
            dialogue = _Dialogue(guard.async_call() if is_async else guard.call, is_async, connection, guard)
            return dialogue, [
                dialogue.callable(forms[i]) if i in forms and value else value for i, value in enumerate(row)
            ]

        def plain(*row: Any) -> Any:
            dialogue, arguments = begin(row)
            with dialogue:
                return function(*arguments)

        async def awaited(*row: Any) -> Any:
            dialogue, arguments = begin(row)
            with dialogue:
                result = await function(*arguments)
                await dialogue.settle()
                return result

        def yielding(*row: Any) -> Generator[Any, None, None]:
            dialogue, arguments = begin(row)
            with dialogue:
                yield from iterator_of(function(*arguments))

        async def awaited_yielding(*row: Any) -> AsyncGenerator[Any, None]:
            dialogue, arguments = begin(row)
            with dialogue:
                items = await async_iterable_of(function(*arguments))
                try:
                    async for item in items:
                        yield item
                finally:
                    await close_items(items)
                await dialogue.settle()

        if plan.shape == "scalar":
            return awaited if is_async else plain
        return awaited_yielding if is_async else yielding

    given = [Hint() if i in forms else hint for i, hint in enumerate(planned.hints)]
    return plan._replace(functions=[planned._replace(adapt=adapt, hints=given)])


def _returned(hint: Any) -> Any:
    """The ``R`` of ``Callable[..., R]`` or of ``Callable[..., Awaitable[R]]``."""
    for wrappers in (Callable,), (Awaitable, Coroutine):
        kind, arguments = hints.unwrap(hint)
        if kind in wrappers and arguments:
            hint = arguments[-1]
        elif Callable in wrappers:
            return None
    return hint


class _Form:
    """How the arguments of one callback go to the host, and how its value comes back."""

    def __init__(self, description: Json, function: str, hint: Any) -> None:
        self.column = description["column"]
        self.name = f"A callback of {function}"
        places = [Place(Type.of(tree)) for tree in description["parameters"]]
        self._writers = [(snapshot_for(place), from_python_for(place, PACKED_KINDS)) for place in places]
        self._result = Type.of(description["result"])
        self._to_python = to_python_for(self._result, _returned(hint))

    def encode(self, arguments: tuple[Any, ...], keywords: Json) -> bytes:
        if keywords or len(arguments) != len(self._writers):
            given = f"the keyword {next(iter(keywords))!r}" if keywords else len(arguments)
            raise TypeError(f"{self.name} takes {len(self._writers)} by position, but was given {given}.")
        try:
            columns = [
                from_python([snapshot(v) if snapshot else v])
                for (snapshot, from_python), v in zip(self._writers, arguments)
            ]
        except Failed as failure:
            what = failure.error.get("what", "returned a value").replace("returned", "was given", 1)
            why = failure.error.get("why") or failure.error["message"]
            raise TypeError(f"{self.name} {what}, but {why}") from None
        body = pickle.dumps(columns, 4)
        if len(body) > frames.MAX_RESULT_BODY:
            raise ValueError(f"{self.name} was given {len(body):,} bytes, but the limit is 1 GiB.")
        return frames.NUMBER.pack(self.column) + body

    def decode(self, kind: int, payload: bytes | bytearray) -> Any:
        if kind == frames.THROW:
            thrown = frames.fields(payload)
            raise JavaException(thrown["type"], thrown["message"], thrown["number"])
        try:
            return self._to_python(unpack(pickle.loads(payload)[0], self._result))[0]
        except Failed as failure:
            raise TypeError(
                f"{self.name} returned a value that does not fit its hint. {failure.summary()}"
            ) from None


class _Waiting(Handler):
    """Stands in for a call whose code is on the stack. A CANCEL must not end it until that code has."""

    def cancel(self, call: int) -> Turn:
        return [], False


class _Dialogue:
    """The callbacks of one call. They work until the ``with`` block ends."""

    def __init__(self, call: int, is_async: bool, connection: Connection, guard: Guard) -> None:
        self._call = call
        self._is_async = is_async
        self._connection = connection
        self.guard = guard
        self._line = connection.relay().lines[call]
        self.unawaited: dict[_Pending, None] = {}

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        with self._line.lock:
            self._line.ended = True
        self._line.fail(RuntimeError("The call ended while its callback was running."))

    async def settle(self) -> None:
        """A callback that was not awaited still runs before the call ends, and may still fail it."""
        for pending in list(self.unawaited):
            await pending

    def callable(self, form: _Form) -> Callable[..., Any]:
        def callback(*arguments: Any, **keywords: Any) -> Any:
            payload = form.encode(arguments, keywords)
            on_main = threading.current_thread() is threading.main_thread()
            in_loop = asyncio._get_running_loop() is not None
            serving = on_main and not in_loop and self.guard.call == self._call and not self._is_async
            if self._is_async and in_loop:
                # The guard's current call may be another caller's by now, and that call's cancel must not be
                # raised here.
                return _Pending(self, form, self._ask(form, payload, serving))
            # An interrupt must not tear a frame. The relay ends the wait if the call is cancelled.
            with self.guard.outside() if on_main else nullcontext():
                answer = self._ask(form, payload, serving)
                if serving:
                    self._serve_until(answer)
                outcome = answer.result()
            return form.decode(*outcome)

        return callback

    def _ask(self, form: _Form, payload: bytes, serving: bool) -> Answer:
        line = self._line
        answer: Answer = Future()
        if process.is_forked():
            raise RuntimeError(f"{form.name} works only in the worker's own process.")
        with line.lock:
            if line.ended:
                raise RuntimeError(f"{form.name} was used after its call had ended. Do not keep it.")
            line.waiting.append((answer, serving))
            if line.cancelled:
                self.guard.note_stopping()
                raise Cancelled
            flags = frames.SERVING if serving else 0
            self._connection.send([frames.frame(frames.CALLBACK, self._call, payload, flags)])
        return answer

    def _serve_until(self, answer: Answer) -> None:
        """The callback may call an object that lives on this worker, so the main loop goes on in here."""
        calls = self._connection.calls
        handler, calls[self._call] = calls[self._call], _Waiting()
        try:
            while not answer.done():
                if not self._connection.serve_frame():
                    raise Cancelled
        finally:
            calls[self._call] = handler


class _Pending:
    """What an async function gets for a callback that is under way. Awaiting it gives the value."""

    def __init__(self, dialogue: _Dialogue, form: _Form, answer: Answer) -> None:
        self._dialogue = dialogue
        self._form = form
        self._answer = answer
        dialogue.unawaited[self] = None
        answer.add_done_callback(self._forget_unless_thrown)

    def _forget_unless_thrown(self, answer: Answer) -> None:
        if not answer.cancelled() and answer.exception() is None and answer.result()[0] == frames.RETURN:
            self._dialogue.unawaited.pop(self, None)

    def __await__(self) -> Generator[Any, None, Any]:
        self._dialogue.unawaited.pop(self, None)
        try:
            outcome = yield from asyncio.wrap_future(self._answer).__await__()
        except Cancelled:
            self._dialogue.guard.note_stopping()  # The relay has seen the CANCEL before the main loop.
            raise
        return self._form.decode(*outcome)

    def __bool__(self) -> bool:
        raise TypeError(f"{self._form.name} has to be awaited in an async function.")

    def __repr__(self) -> str:
        return "<a callback's value, which has to be awaited>"
