"""Prints real PySpark's answers to compared.sql, in the form in which ComparedJob prints pyferry's."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

from pyspark.ml import Pipeline
from pyspark.ml.feature import SQLTransformer, VectorAssembler
from pyspark.sql import SparkSession

here = Path(__file__).parent
spark = SparkSession.builder.master("local[1]").getOrCreate()
# Functions of no module travel by value. A worker could not import this one, which needs a session.
compared = SimpleNamespace(**runpy.run_path(str(here / "udfs" / "compared.py")))

for function in ("doubled", "backwards", "wrapped", "members", "middle"):
    spark.udf.register(function, getattr(compared, function))
spark.udf.register("twice", compared.doubled)
for table in ("Words", "Seen", "Path", "Latest"):
    spark.udtf.register(table.lower(), getattr(compared, table))


def show(name, rows):
    texts = sorted(row[0] for row in rows.selectExpr("to_json(struct(*))").collect())
    print(f"= {name} [{', '.join(texts)}]")


def by_store(table):
    return spark.table(table).groupBy("store")


# PySpark has no SQL for these.
OTHERWISE = {
    "mixed": lambda: spark.sql("""
        select a.store, m + x total, days from (select store, middle(price) m from sales group by store) a
        join (select store, max(price) x, count(distinct day) days from sales group by store) b
        on a.store <=> b.store
    """),
    "cogroup": lambda: (
        by_store("sales").cogroup(by_store("refunds")).applyInPandas(compared.reconcile, compared.RECONCILED)
    ),
}

for statement in (here / "compared.sql").read_text().split(";\n")[:-1]:
    if named := re.search(r"-- name: (\w+)", statement):
        show(named[1], OTHERWISE[named[1]]() if named[1] in OTHERWISE else spark.sql(statement))
    else:
        spark.sql(statement)

stages = [
    SQLTransformer(statement="select id, doubled(price) twice from __THIS__ where price is not null"),
    VectorAssembler(inputCols=["id", "twice"], outputCol="features"),
    SQLTransformer(statement="select backwards(features) backwards from __THIS__"),
]
show("pipeline", Pipeline(stages=stages).fit(spark.table("sales")).transform(spark.table("sales")))
spark.table("sales").write.orc("pyspark.orc")
show("orc", spark.read.orc("pyspark.orc").selectExpr("id", "doubled(price) doubled"))
