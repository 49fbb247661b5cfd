"""Stands in for joblib and a scikit-learn model, which the tests do not install."""

import numpy as np


class Classifier:
    def predict_proba(self, txns):
        return np.column_stack([1 - txns.amount / txns.hour_of_day, txns.amount / txns.hour_of_day])


def load(path):
    return Classifier()
