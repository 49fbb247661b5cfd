from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from pyferry.worker.views import pandas_internals as internals


def test_the_public_ways_give_the_same_as_those_in_use():
    frame = pd.DataFrame({"n": range(5), "s": list("abcde")})
    pd.testing.assert_frame_equal(internals.rows(frame, 2, 4), internals._public_rows(frame, 2, 4))
    assert list(map(list, internals.columns(frame))) == list(map(list, internals._public_columns(frame)))


@pytest.mark.skipif(pd.__version__ < "3", reason="older slices are not copied on write")
def test_the_private_ways_pass_their_checks_on_this_pandas():
    assert (internals.rows, internals.columns) == (internals._private_rows, internals._private_columns)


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
    assert (
        internals._checked(broken, internals._public_rows, internals._slices_alike) is internals._public_rows
    )


def test_columns_in_another_order_are_not_used():
    assert not internals._lists_alike(lambda frame: internals._public_columns(frame[["d", "b", "c", "a"]]))


def test_a_write_to_the_labels_of_one_part_reaches_no_other():
    with suppress(ValueError):  # Some versions of pandas refuse the write.
        np.asarray(internals.rows(pd.Series(range(9)), 0, 3).index)[0] = 99
    assert np.asarray(internals.rows(pd.Series(range(5)), 2, 5).index).tolist() == [0, 1, 2]
