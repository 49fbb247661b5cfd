"""A large column of dates takes a shorter way to pandas and back, which must give what the long one does."""

import random
from datetime import date, datetime, timedelta

import pandas as pd
import pyarrow as pa
import pytest

from pyferry.worker.arrow import objects
from pyferry.worker.errors import Failed
from pyferry.worker.types import Type
from pyferry.worker.values.place import Place
from pyferry.worker.views import pandas as view

DATE = Type.of({"kind": "date", "name": "day"})._replace(nullable=True)
CALENDAR = -32 * 1024, 48 * 1024 - 1


@pytest.mark.parametrize("nulls", [0, 0.2, 1])
@pytest.mark.parametrize(
    ("low", "high"), [(0, 20_000), (-5, 5), CALENDAR, (CALENDAR[0] - 1, 0), (0, CALENDAR[1] + 1)]
)
def test_dates_cross_unchanged(low, high, nulls):
    draw = random.Random(low)
    counts = [0, low, high, *(draw.randint(low, high) for _ in range(2000))]
    days = [None if draw.random() < nulls else date(1970, 1, 1) + timedelta(count) for count in counts]
    array = pa.array(days, pa.date32())[1:]

    given = objects.as_ndarray(DATE)(array)

    assert given.tolist() == days[1:]
    assert view.result(pd.Series(given, dtype=object), Place(DATE), [], len(array)).equals(array)


def test_a_day_that_python_cannot_hold_is_refused_with_its_row():
    with pytest.raises(Failed) as raised:
        objects.as_ndarray(DATE)(pa.array([0] * 2000 + [2**31 - 1], pa.date32()))
    assert raised.value.error["row"] == 2000


@pytest.mark.parametrize("stranger", [datetime(2024, 1, 1, 12), 7])
def test_what_pyarrow_would_cast_to_a_date_is_refused(stranger):
    with pytest.raises(Failed):
        view.result(pd.Series([date(2024, 1, 1), stranger], dtype=object), Place(DATE), [], 2)
