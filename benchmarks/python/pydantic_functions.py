"""The function of `bench --wide` that takes and returns pydantic models."""

from pydantic import BaseModel


class Point(BaseModel):
    lat: float
    lon: float


class Address(BaseModel):
    city: str
    at: Point


class Buyer(BaseModel):
    name: str
    address: Address


class Line(BaseModel):
    item: str
    count: int


class Order(BaseModel):
    id: int
    buyer: Buyer
    lines: list[Line]


class Destination(BaseModel):
    city: str
    lat: float


class Parcel(BaseModel):
    to: Destination
    items: list[str]


def parcel(order: Order) -> Parcel:
    address = order.buyer.address
    return Parcel(
        to=Destination(city=address.city, lat=address.at.lat), items=[line.item for line in order.lines]
    )
