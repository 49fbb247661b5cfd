import os
import subprocess
import sys
from pathlib import Path

import pytest
from fuzz_frames import GOLDEN, SEEDS, check, reader

from pyferry.worker import frames


def encode(example):
    kind, call, flags = getattr(frames, example["type"]), example["call"], example.get("flags", 0)
    body = (
        frames.PLACE.pack(*example["place"]) if "place" in example else bytes.fromhex(example.get("body", ""))
    )
    if kind == frames.RESULT:
        return frames.result_head(call, example["number"], example["times"], len(body), flags) + body
    if kind == frames.FAILURE:
        return frames.failure(call, example["number"], example["json"], flags)
    if "json" in example:
        return frames.message(kind, call, example["json"])
    number = frames.NUMBER.pack(example["number"]) if "number" in example else b""
    return frames.frame(kind, call, number + body, flags)


@pytest.mark.parametrize("example", GOLDEN["valid"], ids=lambda example: example["type"])
def test_golden_frames_encode(example):
    assert encode(example) == bytes.fromhex(example["bytes"])


@pytest.mark.parametrize("step", [1, 2, 15, 16, 17, 100_000])
def test_golden_frames_decode_however_they_are_split(step):
    source = reader(b"".join(bytes.fromhex(example["bytes"]) for example in GOLDEN["valid"]), step)
    for example in GOLDEN["valid"]:
        kind, payload = getattr(frames, example["type"]), bytes.fromhex(example["bytes"])[16:]
        assert source.read() == (kind, example.get("flags", 0), example["call"], payload)
    assert source.read() is None


@pytest.mark.parametrize("example", GOLDEN["invalid"], ids=lambda example: example["error"])
def test_malformed_frames_are_refused(example):
    with pytest.raises(frames.ProtocolError, match=example["error"]):
        frames.fields(reader(bytes.fromhex(example["bytes"])).read()[3])


@pytest.mark.parametrize("kept", [1, 15, 16, 20])
def test_a_stream_that_ends_inside_a_frame_is_an_error(kept):
    with pytest.raises(frames.ProtocolError, match="ends inside"):
        reader(frames.frame(frames.OPEN, 1, bytes(8))[:kept]).read()


def test_the_fuzz_target_takes_its_seeds():
    assert len(check(b"".join(SEEDS))) == len(SEEDS)


def test_a_payload_may_outgrow_the_first_allocation():
    payload = os.urandom(20 << 20)
    assert reader(frames.frame(frames.DATA, 1, payload), 65536).read() == (frames.DATA, 0, 1, payload)


CAPPED = """
import resource, sys
from pyferry.worker import frames

resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))
stream = sys.stdin.buffer
try:
    frames.fields(frames.Reader(lambda: stream.read(16), stream.readinto).read()[3])
except frames.ProtocolError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("size", "opening", "error"),
    [
        (frames.MAX_PAYLOAD + 1, 0, "over the limit"),
        (frames.MAX_PAYLOAD, 1, "ends inside a payload"),
        (10_000_000, 10_000_000, "not JSON"),
    ],
)
def test_a_huge_or_deep_frame_is_refused_in_little_memory(size, opening, error):
    data = frames.HEADER.pack(size, frames.REQUEST, 0, 0, 1) + b"[" * opening
    source = Path(frames.__file__).parents[2]
    assert error in subprocess.check_output([sys.executable, "-c", CAPPED], input=data, cwd=source).decode()
