"""What needs hardware that the tests with real templates do not have."""

import sys

import pytest

from pyferry.worker import hazards

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux preloads.")


@pytest.mark.parametrize("device", ["/dev/nvidia0", "/dev/nvidia-uvm", "/dev/kfd", "/dev/dri/renderD128"])
def test_an_open_gpu_is_named(device: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(hazards, "descriptors", lambda: {0: "/dev/null", 7: device, 8: "/dev/urandom"})

    assert [each for each in hazards.find(set(), set()) if "/dev/" in each] == [f"a GPU ({device})"]
