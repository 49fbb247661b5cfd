"""The peer of first-result: spark_first_result.py CORES NUMBER"""

import sys

from pyspark.sql.functions import udf

import spark_session
from row_functions import cube


def main(cores: int, number: int) -> None:
    row = spark_session.start(cores).range(number, number + 1, numPartitions=1)
    # Pickle mode answers first, since its worker does not import pyarrow.
    function = udf(cube, "long", useArrow=False)
    print("=", row.select(function("id")).collect()[0][0], flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
