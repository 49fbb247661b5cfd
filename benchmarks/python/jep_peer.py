"""The loops through which JepCalls.java gives a row function a whole list in one call."""

from array import array
from collections.abc import Iterable
from typing import Any

from row_functions import cube


def cube_all(numbers: Iterable[int]) -> list[int]:
    return list(map(cube, numbers))


def cube_in_place(buffer: Any) -> None:
    numbers = memoryview(buffer).cast("B").cast("q")
    numbers[:] = array("q", cube_all(numbers))
