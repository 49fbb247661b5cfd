"""The worker's reader of frames, as a target for atheris. .ci/fuzz runs it."""

import io
import json
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path

from pyferry.worker import frames

GOLDEN = json.loads((Path(__file__).parents[2] / "protocol/golden/frames.json").read_text())
SEEDS = [bytes.fromhex(example["bytes"]) for example in GOLDEN["valid"]]


def reader(data, step=1000):
    stream = io.BytesIO(data)
    return frames.Reader(lambda: stream.read(step), lambda buffer: stream.readinto(buffer[:step]))


def frames_before_a_fault(data, step):
    source, found = reader(data, step), []
    with suppress(frames.ProtocolError):
        while frame := source.read():
            found.append(frame)
    return found


def check(data):
    """Returns the frames in the data. Anything raised is a finding."""
    tracemalloc.start()
    found = frames_before_a_fault(data, 65536)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < (16 << 20) + 100 * len(data), "it allocated too much"
    assert found == frames_before_a_fault(data, 7), "splitting the bytes changes the frames"
    written = b"".join(frames.frame(kind, call, payload, flags) for kind, flags, call, payload in found)
    assert data.startswith(written), "a round trip changes a frame"
    for payload in [data, *(frame[3] for frame in found)]:
        try:
            fields = frames.fields(payload)
        except frames.ProtocolError:
            continue
        # As text, since NaN differs from itself.
        again = frames.fields(frames.message(frames.REPLY, 1, fields)[16:])
        assert json.dumps(again) == json.dumps(fields), "a round trip changes JSON"
    return found


if __name__ == "__main__":
    import atheris

    for number, seed in enumerate([*SEEDS, *(seed[16:] for seed in SEEDS)]):
        Path(sys.argv[-1], f"seed-{number}").write_bytes(seed)
    for function in frames.fields, frames.Reader.read, frames.Reader._finish, check:
        atheris.instrument_func(function)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
