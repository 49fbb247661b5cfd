"""Runs every case in one real Spark session. Usage: spark_side.py OUTPUT"""

import os
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

from calls import DAY
from cases import ZONE
from pyspark import cloudpickle
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import SparkSession, Window
from pyspark.sql.functions import col, expr, lit, udf, unix_date
from pyspark.sql.pandas.types import from_arrow_schema
from suite import CASES


def frame(spark, table):
    rows = spark.createDataFrame(table, from_arrow_schema(table.schema, prefer_timestamp_ntz=True))
    if "features" in rows.columns:  # Arrow does not say that a struct is a vector.
        rows = rows.withColumn("features", udf(lambda v: VectorUDT().deserialize(v), VectorUDT())("features"))
    return rows.coalesce(1)


def named(function):
    module, _, name = function.rpartition(":")
    return getattr(import_module(module or "udfs"), name)


def expression(argument, table, outer):
    match argument["kind"]:
        case "column":
            return col(argument["name"]).outer() if outer else col(argument["name"])
        case "constant":
            return lit(argument["value"])
        case "table":
            return table
    return call(named(argument["name"]), argument["parts"], outer=outer)


def call(function, arguments, table=None, outer=False):
    given = [(each["keyword"], expression(each, table, outer)) for each in arguments]
    return function(
        *(each for word, each in given if not word), **{word: each for word, each in given if word}
    )


def interval_ends(ends):
    """Spark needs one unit for both ends, and takes only days along a column of dates."""
    unit, size = ("SECOND", 1) if any(end and end % DAY for end in ends) else ("DAY", DAY)
    for end, open_side in zip(ends, ["PRECEDING", "FOLLOWING"]):
        if end:
            yield f"INTERVAL '{abs(end) // size}' {unit} {'PRECEDING' if end < 0 else 'FOLLOWING'}"
        else:
            yield f"UNBOUNDED {open_side}" if end is None else "CURRENT ROW"


def query(spark, case):
    function = case.function and named(case.function)
    rows, *other = (frame(spark, table) for table in case.tables)
    suffix = "Arrow" if "arrow" in case.function else "Pandas"
    order = [col(name[1:]).desc() if name[0] == "-" else col(name) for name in case.order]
    window = Window.partitionBy(*case.keys).orderBy(*order)
    called = partial(call, function, case.arguments)
    open_ends = Window.unboundedPreceding, Window.unboundedFollowing
    ends = [limit if end is None else end for end, limit in zip(case.ends, open_ends)]

    def results(frame=None):
        calls = (
            {"result": called()}
            if function
            else {f"result{i}": expression(each, None, False) for i, each in enumerate(case.arguments)}
        )
        return [(each.over(frame) if frame else each).alias(name) for name, each in calls.items()]

    match case.call:
        case "apply":
            return rows.select(*results())
        case "aggregate":
            return rows.groupBy(*case.keys).agg(*results())
        case "window":
            return rows.select("*", *results(window))
        case "sliding":
            return rows.select("*", *results(window.rowsBetween(*ends)))
        case "range":
            if case.order == ["day"]:  # Only Spark's SQL can measure a range along dates.
                window = window.orderBy(unix_date("day"))
            return rows.select("*", *results(window.rangeBetween(*ends)))
        case "interval":  # Only Spark's SQL takes an interval as the end of a window.
            spark.udf.register(case.function, function)
            [name], [argument] = case.order, case.arguments
            by = f"{name[1:]} DESC" if name[0] == "-" else name
            between = " AND ".join(interval_ends(case.ends))
            text = f"{case.function}({argument['name']}) OVER (ORDER BY {by} RANGE BETWEEN {between})"
            return rows.withColumn("result", expr(text))
        case "flatMap":
            return called(rows.asTable())
        case "partitions":
            table = rows.asTable()
            return called(
                (table.partitionBy(*case.keys) if case.keys else table.withSinglePartition()).orderBy(*order)
            )
        case "map":
            return getattr(rows, f"mapIn{suffix}")(function, case.returns)
        case "mapGroups" if not case.returns:
            return rows.groupBy(*case.keys).apply(function)
        case "mapGroups":
            return getattr(rows.groupBy(*case.keys), f"applyIn{suffix}")(function, case.returns)
        case "cogroup":
            both = rows.groupBy(*case.keys).cogroup(other[0].groupBy(*case.keys))
            return getattr(both, f"applyIn{suffix}")(function, case.returns)
    return rows.lateralJoin(call(function, case.arguments, outer=True))


def main(output):
    # A pickled timestamp follows the machine's zone, and the others the session's.
    os.environ.update(
        TZ=ZONE, PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1", PYTHONWARNINGS="ignore"
    )
    time.tzset()
    settings = {
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.log.level": "OFF",
        "spark.sql.session.timeZone": ZONE,
        "spark.sql.shuffle.partitions": 1,
        "spark.sql.timeType.enabled": True,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    # The decorators need the session, so Spark's own workers cannot import these modules. Their functions
    # travel by value, as those of a script do.
    for path in Path(__file__).parent.glob("*udfs.py"):
        cloudpickle.register_pickle_by_value(import_module(path.stem))

    def answer(case):
        try:
            return query(spark, case).toArrow()
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    with ThreadPoolExecutor(2) as threads:
        answers = dict(zip(CASES, threads.map(answer, CASES.values())))
    spark.stop()
    Path(output).write_bytes(pickle.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
