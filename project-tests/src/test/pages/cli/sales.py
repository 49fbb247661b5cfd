import pandas as pd

import pyferry


def mean(price: pd.Series) -> float:
    return price.mean()


def spread(price: pd.Series, weight: pd.Series = 1) -> float:
    return (price * weight).max() - (price * weight).min()


@pyferry.udf("price double, rank long")
def rank(sales: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"price": sales.price, "rank": sales.price.rank()})


@pyferry.udf("sold long, left long")
def reconcile(sales: pd.DataFrame, stock: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"sold": [len(sales)], "left": [stock.left.sum()]})


def median(price: pd.Series) -> float:
    return price.median()
