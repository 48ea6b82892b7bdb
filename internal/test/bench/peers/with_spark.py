"""The benchmark's Spark job.

usage: with_spark.py distinct OUT FILE...
"""

import os
import sys
import tempfile

from peer import RAW_COLUMNS, THREADS, measured
from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": f"local[{THREADS}]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "3g",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # With these two, each task's hash table fits in memory at 5 million rows.
    "spark.sql.files.maxPartitionBytes": "32m",
    "spark.sql.shuffle.partitions": "32",
    "spark.sql.parquet.compression.codec": "snappy",
}
# The warm-up reads one file in so many.
WARM_UP_STRIDE = 6


def distinct(spark: SparkSession, out: str, files: list[str]) -> None:
    """Write the distinct rows as Parquet."""
    schema = ", ".join(f"`{name}` {kind}" for name, kind in RAW_COLUMNS.items())
    # The folder is absent or empty, and the default mode would refuse an empty one.
    spark.read.schema(schema).json(files).distinct().write.mode("append").parquet(out)


def main() -> None:
    """Warm Spark on a part of the input, then run the job on all of it."""
    if len(sys.argv) < 4 or sys.argv[1] != "distinct":
        sys.exit(__doc__)
    out, *files = sys.argv[2:]
    if os.path.isdir(out) and os.listdir(out):
        sys.exit(f"{out} is not empty")

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    with SparkSession.Builder().config(map=dict(SETTINGS)).getOrCreate() as spark:
        with tempfile.TemporaryDirectory() as scratch:
            distinct(spark, scratch, files[::WARM_UP_STRIDE])
        measured(lambda: distinct(spark, out, files))


if __name__ == "__main__":
    main()
