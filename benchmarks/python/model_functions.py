"""A scikit-learn model of 100 boosted trees. Every process trains the same one, from seeded data."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor

_MODEL = HistGradientBoostingRegressor(random_state=0).fit(*make_friedman1(2000, 20, random_state=0))


def score(features: NDArray[np.float64]) -> NDArray[np.float64]:
    """Takes a row of 20 features for each score."""
    return np.asarray(_MODEL.predict(features))
