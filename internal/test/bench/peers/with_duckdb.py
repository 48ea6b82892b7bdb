"""The benchmark's DuckDB jobs.

usage: with_duckdb.py stats FILE... | distinct OUT FILE... | digest OUT
       with_duckdb.py columns COLUMNS OUT FILE... | digest-columns OUT

COLUMNS is the list of a refine loader, as JSON.
"""

import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
from peer import RAW_COLUMNS, THREADS, measured

SQL_TYPES = {
    "string": "STRING",
    "bigint": "BIGINT",
    "double": "DOUBLE",
    "timestamp": "TIMESTAMPTZ",
}

STATS = """
    SELECT sum(actual) AS count_actual, sum(expected) AS count_expected,
        sum(duplicate) AS count_duplicate, sum(null_sequence) AS count_null_sequence
    FROM (
        SELECT count(*) AS actual, max(n) - min(n) + 1 AS expected,
            count(*) - count(DISTINCT n) AS duplicate, count(*) - count(n) AS null_sequence
        FROM (
            SELECT hostname, server_pid,
                if(http_method = '<BADREQ>' AND sequence = 0, NULL, sequence) AS n
            FROM {requests})
        GROUP BY hostname, server_pid)"""


def connect(spill: str) -> duckdb.DuckDBPyConnection:
    """Open a database in memory that has room for 5 million distinct rows."""
    db = duckdb.connect(
        config={
            "threads": THREADS,
            "memory_limit": "8GiB",
            "temp_directory": spill,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
    )
    db.execute("SET enable_progress_bar = false")  # It would go to standard output.
    return db


def requests(names: Iterable[str]) -> str:
    """Give the SQL that reads these columns from the parameter $files."""
    columns = {name: RAW_COLUMNS[name] for name in names}
    return f"""read_json($files, columns = {columns}, format = 'newline_delimited',
        auto_detect = false, hive_partitioning = false)"""


def only_row(result: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    """Give a query's one row by column name."""
    names = [column[0] for column in result.description]
    (row,) = result.fetchall()
    return dict(zip(names, row, strict=True))


def stats(db: duckdb.DuckDBPyConnection, files: list[str]) -> dict[str, int]:
    """Run the classic sequence query over one hour's files."""
    source = requests(["hostname", "server_pid", "sequence", "http_method"])
    return only_row(db.execute(STATS.format(requests=source), {"files": files}))


def typed(columns: list[dict[str, str]]) -> str:
    """Give the SQL that reads a loader's own columns from the parameter $files."""
    keys = [column.get("from", column["name"]) for column in columns]
    values = [
        f'TRY_CAST("{key}" AS {SQL_TYPES[column["type"]]}) AS "{column["name"]}"'
        for key, column in zip(keys, columns, strict=True)
    ]
    return f"(SELECT {', '.join(values)} FROM {requests(keys)})"


def distinct(
    db: duckdb.DuckDBPyConnection, rows: str, out: str, files: list[str]
) -> None:
    """Write the distinct rows as Parquet."""
    Path(out).mkdir(parents=True, exist_ok=True)
    db.execute(
        f"""COPY (SELECT DISTINCT * FROM {rows}) TO $out
        (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT, ROW_GROUP_SIZE 30720,
            WRITE_BLOOM_FILTER false)""",
        {"files": files, "out": out},
    )


def digest(db: duckdb.DuckDBPyConnection, out: str, columns: str) -> dict[str, Any]:
    """Count the rows of the Parquet under a folder, and hash some columns in any order of rows."""
    query = f"""SELECT count(*) AS "rows", coalesce(sum(hash({columns})), 0)::STRING AS "sum"
        FROM read_parquet($files, hive_partitioning = false)"""
    return only_row(db.execute(query, {"files": f"{out}/**/*.parquet"}))


def main() -> None:
    """Run the job that the arguments name."""
    with tempfile.TemporaryDirectory() as spill, connect(spill) as db:
        match sys.argv[1:]:
            case ["stats", *files] if files:
                measured(lambda: stats(db, files))
            case ["distinct", out, *files] if files:
                measured(lambda: distinct(db, requests(RAW_COLUMNS), out, files))
            case ["columns", columns, out, *files] if files:
                measured(lambda: distinct(db, typed(json.loads(columns)), out, files))
            case ["digest", out]:
                raw = ", ".join(f'"{name}"' for name in RAW_COLUMNS)
                print(json.dumps(digest(db, out, raw)))
            case ["digest-columns", out]:
                print(json.dumps(digest(db, out, "*COLUMNS(*)")))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
