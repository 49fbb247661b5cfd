# ruff: noqa: F401
import joblib
import numpy as np
import pandas as pd

import pyferry
