from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pytest

from pyferry.worker.views import pandas_internals as internals


def test_the_public_ways_give_the_same_as_those_in_use():
    frame = pd.DataFrame({"n": range(5), "s": list("abcde")})
    pd.testing.assert_frame_equal(
        internals.cutter(frame, False)(2, 4), internals._public_cutter(frame, False)(2, 4)
    )
    assert list(map(list, internals.columns(frame))) == list(map(list, internals._public_columns(frame)))


@pytest.mark.skipif(pd.__version__ < "3", reason="older slices are not copied on write")
def test_the_private_ways_pass_their_checks_on_this_pandas():
    assert (internals._cut_frame, internals.columns) == (internals._frame_cutter, internals._private_columns)


def test_series_are_cut_the_private_way_on_any_pandas():
    assert internals._cut_series is internals._series_cutter


@pytest.mark.parametrize(
    "values",
    [
        [1.5, 2.5, 3.5],
        list("abc"),
        pd.array([1, None, 3]),
        [b"a", b"b", b"c"],
        pd.date_range("2024-01-01", periods=3, tz="Europe/Paris"),
        pd.to_timedelta([1, 2, 3]),
    ],
)
def test_a_write_to_copied_rows_reaches_no_other_rows(values):
    whole = pd.Series(values, name="v")
    wanted = whole.copy()
    part = internals.cutter(whole, True)(1, 3)
    pd.testing.assert_series_equal(part, internals._public_cutter(wanted, False)(1, 3))
    part.array[0] = part.array[1]
    pd.testing.assert_series_equal(whole, wanted)


@pytest.mark.skipif(pd.__version__ < "3", reason="older versions copy when they reset an index")
def test_a_way_that_only_slices_is_not_taken_for_a_copy():
    assert not internals._cuts_alike(["a"], lambda whole, copies: internals._public_cutter(whole, False))


@pytest.mark.parametrize(
    "broken",
    [
        lambda whole, start, end: whole.no_such_method(),
        lambda whole, start, end: whole.iloc[start:end],
        lambda whole, start, end: whole.iloc[start - 1 : end - 1],
    ],
    ids=["gone", "keeps its labels", "other rows"],
)
def test_a_way_that_pandas_has_changed_is_not_used(broken):
    def cutter(whole, copies):
        return lambda start, end: broken(whole, start, end).copy()

    assert (
        internals._checked(cutter, internals._public_cutter, partial(internals._cuts_alike, ["a"]))
        is internals._public_cutter
    )


def test_columns_in_another_order_are_not_used():
    assert not internals._lists_alike(lambda frame: internals._public_columns(frame[["d", "b", "c", "a"]]))


def test_a_write_to_the_labels_of_one_part_reaches_no_other():
    with suppress(ValueError):  # Some versions of pandas refuse the write.
        np.asarray(internals.cutter(pd.Series(range(9)), False)(0, 3).index)[0] = 99
    assert np.asarray(internals.cutter(pd.Series(range(5)), False)(2, 5).index).tolist() == [0, 1, 2]
