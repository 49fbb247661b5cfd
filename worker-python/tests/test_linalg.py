import numpy as np
import pytest

from pyferry.spark.linalg import Vectors


def test_a_sparse_product_reads_only_the_stored_entries():
    sparse, dense = Vectors.sparse(3, {1: 2.0}), Vectors.dense(np.inf, 4, np.nan)
    assert sparse.dot(dense) == dense.dot(sparse) == sparse.dot([np.inf, 4, 0]) == 8
    assert sparse.dot(Vectors.sparse(3, {0: np.inf, 1: 3.0})) == 6
    assert sparse.dot(Vectors.sparse(3, {})) == 0


def test_a_sparse_product_needs_equal_sizes():
    with pytest.raises(ValueError, match="sizes 3 and 4"):
        Vectors.sparse(3, {1: 2.0}).dot([1, 2, 3, 4])
