"""Answer questions about an Iceberg table, a JSON line each, with PyIceberg and Spark."""

import getpass
import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

from fsspec.implementations.webhdfs import WebHDFS  # type: ignore[import-untyped]
from pyarrow import fs  # type: ignore[import-untyped]
from pyiceberg.catalog import load_catalog
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyspark.sql import SparkSession

CATALOG, S3 = os.environ["HOURGATE_TEST_ICEBERG"], os.environ["HOURGATE_TEST_S3"]


class FileIO(PyArrowFileIO):
    """Reaches HDFS through WebHDFS, since pyarrow's own client needs a native library."""

    def _initialize_hdfs_fs(self, scheme: str, netloc: str | None) -> Any:
        port = int(str(netloc).partition(":")[2]) + 1
        web = WebHDFS("127.0.0.1", port, user=getpass.getuser())
        return fs.PyFileSystem(fs.FSSpecHandler(web))


def scan(table: str, where: str) -> dict[str, object]:
    """The rows and distinct requests of each hour, and the files that were read."""
    properties = {"uri": CATALOG, "s3.endpoint": S3, "py-io-impl": "__main__.FileIO"}
    properties["s3.region"] = "us-east-1"  # Without one, PyIceberg asks AWS itself.
    loaded = load_catalog("lake", **properties).load_table(table)
    chosen = loaded.scan(where, ("hour_start", "hostname", "sequence"))
    rows = [
        (r["hour_start"], r["hostname"], r["sequence"])
        for r in chosen.to_arrow().to_pylist()
    ]
    snapshot = loaded.current_snapshot()
    return {
        "rows": Counter(f"{row[0]:%Y-%m-%dT%H}" for row in rows),
        "distinct": len(set(rows)) == len(rows),
        "files": [task.file.file_path for task in chosen.plan_files()],
        "properties": loaded.properties,
        "summary": snapshot.model_dump()["summary"] if snapshot else {},
    }


@cache
def spark() -> SparkSession:
    lake = "spark.sql.catalog.lake"
    settings: dict[str, Any] = {
        "spark.sql.session.timeZone": "UTC",
        lake: "org.apache.iceberg.spark.SparkCatalog",
        f"{lake}.type": "rest",
        f"{lake}.uri": CATALOG,
        f"{lake}.cache-enabled": "false",
        f"{lake}.s3.endpoint": S3,
        f"{lake}.s3.path-style-access": "true",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def sql(statement: str) -> str:
    """The values of each row are joined by colons, and the rows by spaces."""
    rows = spark().sql(statement).collect()
    return " ".join(":".join(map(str, row)) for row in rows)


def main() -> None:
    """Each question is a list: the function's name, and its arguments."""
    functions: dict[str, Callable[..., object]] = {"scan": scan, "sql": sql}
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(functions[name](*arguments)), flush=True)


if __name__ == "__main__":
    main()
