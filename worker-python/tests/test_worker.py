"""A real worker against the parts of SPEC.md that pyferry's own host does not use."""

import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from pyferry.worker import frames

LONG = {"kind": "int64"}
CODE = """
def double(x): return 2 * x
async def later(x): return 2 * x
def repeat(x): yield from [x] * x
"""


class Host:
    def __init__(self, connection):
        self.send = connection.sendall
        self.read = frames.Reader(lambda: connection.recv(65536), connection.recv_into).read

    def ask(self, call, **request):
        self.send(frames.message(frames.REQUEST, call, request))
        kind, _, answered, payload = self.read()
        assert (kind, answered) == (frames.REPLY, call)
        return frames.fields(payload)

    def plan(self, function, shape="scalar", result=LONG):
        self.ask(1, op="load", id=1, source={"text": CODE, "name": "code"}, functions=[[function]])
        arguments = [{"source": 0, "type": LONG}]
        planned = {
            "target": 1,
            "function": function,
            "view": "values",
            "arguments": arguments,
            "result": LONG,
        }
        plan = {"shape": shape, "encoding": "pickle", "columns": [LONG], "outputs": [0], "result": result}
        assert self.ask(2, op="plan", id=2, functions=[planned], **plan) == {}

    def until_done(self):
        """The column of each RESULT, and the sum of the credit."""
        columns, credit = [], 0
        while True:
            kind, flags, _, payload = self.read()
            if kind == frames.RESULT:
                columns += pickle.loads(payload[32:])
            elif kind == frames.CREDIT:
                credit += frames.NUMBER.unpack(payload)[0]
            elif kind == frames.PAUSE:
                self.send(frames.frame(frames.RESUME, 3))
            if kind == frames.DONE or flags & frames.LAST:
                return columns, credit


def data(*values, flags=0):
    return frames.frame(frames.DATA, 3, frames.NUMBER.pack(len(values)) + pickle.dumps([list(values)]), flags)


OPEN = frames.frame(frames.OPEN, 3, frames.NUMBER.pack(2))
END = frames.frame(frames.END, 3)


@pytest.fixture
def host():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        env = {
            "PYFERRY_ADDRESS": f"tcp:127.0.0.1:{server.getsockname()[1]}",
            "PYFERRY_SECRET": "sesame",
            "PYTHONPATH": str(Path(__file__).parents[1] / "src"),
        }
        command = [sys.executable, "-m", "pyferry.worker"]
        with (
            subprocess.Popen(command, env=os.environ | env, stdin=subprocess.PIPE),
            server.accept()[0] as peer,
        ):
            peer.settimeout(60)
            host = Host(peer)
            assert frames.fields(host.read()[3])["secret"] == "sesame"
            host.send(frames.message(frames.WELCOME, 0, {"protocol": 1}))
            yield host


@pytest.mark.parametrize("function", ["double", "later"])
def test_a_scalar_call_may_have_many_frames(host, function):
    host.plan(function)
    host.send(OPEN + data(1, 2) + data(3) + END)
    assert host.until_done() == ([[2, 4], [6]], 2)


def test_a_lone_call_whose_text_is_not_utf8_fails_like_any_other(host):
    host.plan("double")
    host.send(OPEN + data("text", flags=frames.LAST).replace(b"text", b"t\xffxt"))
    kind, flags, _, payload = host.read()
    assert (kind, flags) == (frames.FAILURE, frames.LAST)
    assert "not valid UTF-8" in frames.fields(payload[8:])["why"]


def test_a_stream_may_use_all_its_initial_credit(host):
    host.plan("repeat", "table", {"kind": "struct", "children": [{"kind": "int32"}, LONG]})
    host.send(OPEN + data(1, 2) + data(1, flags=frames.LAST))
    assert host.until_done()[0] == [[3, [0, 1, 1], [1, 2, 2]], [1, [0], [1]]]


def test_frames_that_cross_the_end_of_their_call_are_ignored(host):
    host.plan("double")
    host.send(OPEN + frames.frame(frames.CANCEL, 3))
    assert host.until_done() == ([], 0)
    host.send(data(1) + END)
    assert "does not know" in host.ask(4, op="dance")["error"]["message"]


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (OPEN, "there is no plan 2"),
        (frames.frame(frames.DONE, 3), "cannot come from the host"),
        (frames.frame(99, 3), "unknown frame type 99"),
        (frames.frame(frames.RELEASE, 0, bytes(8)), "shared memory was not agreed"),
    ],
)
def test_a_broken_rule_ends_the_connection_with_the_reason(host, sent, message):
    host.send(sent)
    kind, _, _, payload = host.read()
    assert kind == frames.ERROR
    assert message in frames.fields(payload)["message"]
    assert host.read() is None
