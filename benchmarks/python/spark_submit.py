"""Becomes a Java job with the peer's jars and settings: spark_submit.py CORES CACHED_ROWS ARGUMENT..."""

import os
import sys
from pathlib import Path

import pyspark

import spark_session


def main(cores: str, cached_rows: str, *arguments: str) -> None:
    home = Path(pyspark.__file__).parent
    settings = spark_session.settings(int(cores), int(cached_rows))
    options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
    program = str(home / "bin/spark-submit")
    os.execve(program, [program, *options, *arguments], {**os.environ, "SPARK_HOME": str(home)})


if __name__ == "__main__":
    main(*sys.argv[1:])
