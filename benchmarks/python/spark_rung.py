"""PySpark as a rung of `pyferry tax`: one core and Spark's default batch sizes, for one job after another."""

import json

import pyarrow.parquet as pq
import pyspark
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StructField, StructType

from exchange import Request, read_table, serve
from spark_peer import Setting, Spark


def main() -> None:
    spark = Spark(1)

    def load(request: str) -> str:
        """The function's type is that of an example of its results."""
        file, function, example, vectorised = json.loads(request)
        returns = from_arrow_type(read_table(example).schema[0].type)
        ddl = StructType([StructField("result", returns)]).toDDL().removeprefix("result ")
        pq.write_table(read_table(file), parquet := f"{file}.parquet")
        view = "PANDAS" if vectorised else "VALUES"
        spark.cache(Request(function, "SCALAR", view, "AUTO", ddl, file, [parquet], False, False))
        return spark.use(Setting(False, 10_000, False) if vectorised else Setting(True, 100, False))

    serve(f"PySpark {pyspark.__version__}", load, spark.measure, spark.write)


if __name__ == "__main__":
    main()
