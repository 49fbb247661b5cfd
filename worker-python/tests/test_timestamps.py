"""A column of timestamps is read by quicker steps than ``astimezone``, which must give the same."""

from datetime import datetime, timedelta, timezone

import pytest

from pyferry.worker.types import Type
from pyferry.worker.values import exact

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# Every 20 minutes of the nights on which Oslo's clocks changed in 2024, and a time before 1970.
MICROS = [-(10**15), *(10**6 * (day + 1200 * n) + 7 for day in (1711836000, 1729980000) for n in range(18))]


@pytest.mark.parametrize("zone", ["UTC", "+05:30", "Europe/Oslo"])
def test_a_timestamp_has_the_clock_and_the_fold_of_its_zone(zone):
    kind = Type.of({"kind": "int64", "name": "at"})._replace(kind="timestamp", scale=6, detail=zone)
    wanted = [(EPOCH + timedelta(microseconds=count)).astimezone(exact.zone_named(zone)) for count in MICROS]

    assert repr(exact.reader(kind)([None, *MICROS])) == repr([None, *wanted])
