"""The Python side of ModelTest."""

import copy
import enum
import threading
import uuid
from dataclasses import dataclass, field
from typing import Any, Literal

import attrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pydantic
from numpy.typing import NDArray


class Size(enum.Enum):
    SMALL = "s"
    BIG = "b"


class Tone(str, enum.Enum):
    LOW = "low"


class Level(enum.IntEnum):
    SMALL = 1
    BIG = 2


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Ticket(pydantic.BaseModel):
    seat_count: int = pydantic.Field(gt=0, alias="seatCount")
    size: Size
    tags: set[str] = set()


class User(pydantic.BaseModel):
    name: str = pydantic.Field("nobody", validation_alias=pydantic.AliasChoices("login", "user"))
    password: str = pydantic.Field("secret", exclude=True)


class Sizes(pydantic.RootModel[list[Size]]):
    pass


@attrs.define
class Seat:
    _row: int
    price: float = attrs.field(default=1.0, validator=attrs.validators.gt(0))


@dataclass
class Circle:
    radius: float


@dataclass
class Square:
    side: float


class Dog(pydantic.BaseModel):
    kind: Literal["dog"] = "dog"
    name: str


class Feline(pydantic.BaseModel):
    kind: Literal["cat"] = "cat"
    name: str


@dataclass
class Node:
    name: str
    children: list["Node"] = field(default_factory=list)


@dataclass
class Report:
    scores: pd.Series
    seats: pd.DataFrame


def echo(x):
    return x


def echo_column(x: pd.Series) -> pd.Series:
    return x


def show(x) -> str:
    return repr(x)


def evaluate(code: str) -> dict[str, Any]:
    return {"value": eval(code)}


def make(code):
    return eval(code)


def taking(hint: str):
    def function(x):
        return repr(x)

    function.__annotations__ = {"x": eval(hint), "return": str}
    return function


def giving(hint: str, code: str):
    def function():
        return eval(code)

    function.__annotations__ = {"return": eval(hint)}
    return function


class Hinted:
    """Functions for one hint, which the test gives as text."""

    def __init__(self, hint: str, code: str = "None"):
        self.take = taking(hint)
        self.give = giving(hint, code)


def double(ticket: Ticket) -> Ticket:
    return ticket.model_copy(update={"seat_count": 2 * ticket.seat_count})


def grow(shape: Circle | Square) -> Circle | Square:
    return Square(2 * shape.radius) if isinstance(shape, Circle) else Circle(shape.side)


def adopt(pet: Dog | Feline) -> Dog | Feline:
    return Feline(name=pet.name) if isinstance(pet, Dog) else Dog(name=pet.name)


def mirror(node: Node) -> Node:
    return Node(node.name, [mirror(child) for child in reversed(node.children)])


def best(report: Report) -> Report:
    return Report(report.scores.nlargest(1), report.seats.nlargest(1, "price"))


def search(query: str, *, limit: int, exact: bool = False) -> str:
    return f"{query} {limit} {exact}"


def top(seats: pd.DataFrame, *, count: int) -> pd.DataFrame:
    return seats.nlargest(count, "price")


def price(row: int, table: pd.DataFrame) -> float:
    table["price"] *= 2
    return table.set_index("row").price[row]


def sell(count: int, ticket: Ticket, seat: Seat) -> str:
    refused = 0
    for write in (
        lambda: setattr(ticket, "size", 1),
        lambda: ticket.tags.add("x"),
        lambda: setattr(seat, "price", 2),
    ):
        try:
            write()
        except TypeError:
            refused += 1
    own = copy.deepcopy(ticket)
    own.tags.add("own")
    return f"{refused} {ticket.model_dump_json()} {sorted(own.tags)} {seat}"


class Shop:
    def __init__(self, ticket: Ticket, *, options: dict[str, Any]):
        self.text = f"{ticket!r} {sorted(options.items())}"

    def describe(self) -> str:
        return self.text


def locked(lock: threading.Event) -> int:
    return 1


def opaque(x: int) -> threading.Event:
    return threading.Event()


def scale(x: NDArray[np.float32]) -> NDArray[np.float32]:
    assert x.dtype == np.float32
    return 2 * x


IN_HINTS = uuid, pl, pa
