"""The functions for the exercises on the page that `./pyferry tax --html` writes."""

import pandas as pd

import pyferry

TERMS = 10


def describe(wind_mph: int) -> str:
    return "calm" if wind_mph < 8 else "windy"


@pyferry.udf("string")
def describe_series(wind_mph: pd.Series) -> pd.Series:
    return wind_mph.map(describe)


def busy_work(wind_mph: int) -> int:
    return sum(wind_mph * term for term in range(TERMS))


@pyferry.udf("double")
def above_average(wind_mph: pd.Series) -> pd.Series:
    return (wind_mph - wind_mph.mean()).round(1)
