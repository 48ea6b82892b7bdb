"""Recount a storage root's raw files with DuckDB, and compare with hourgate's Parquet."""

import sys

import duckdb

CLASSIC = """sequence_min, sequence_max, count_actual, count_expected, count_different,
    count_duplicate, count_null_sequence, count_bad_requests, count_incomplete"""
HOURLY = """count_actual, count_expected, count_different, count_duplicate,
    count_null_sequence, count_bad_requests, count_incomplete, count_lost"""
SAMPLE = "hostname, server_pid, sequence, dt, uri_path, user_agent, response_size"


def same(db: duckdb.DuckDBPyConnection, what: str, ours: str, theirs: str) -> None:
    """Exit unless two queries give the same rows, and some."""
    left, right = (sorted(db.execute(query).fetchall()) for query in (ours, theirs))
    if not left or left != right:
        sys.exit(f"{what} differ: {sorted(set(left) ^ set(right))[:4]}")
    print(f"{what}: {len(left)} rows agree")


def main(root: str) -> None:
    """Compare both statistics tables and the refined table."""
    db = duckdb.connect()
    db.execute("SET TimeZone = 'UTC'")
    options = "hive_partitioning = true, hive_types = {'hour': INTEGER}"
    db.execute(f"""CREATE TABLE raw AS FROM read_json('{root}/raw/**/*.json.gz', {options},
        timestampformat = 'none', dateformat = 'none')""")
    for name, folder in [
        ("hosts", "stats/webrequest_sequence_stats"),
        ("hourly", "stats/webrequest_sequence_stats_hourly"),
        ("refined", "refined/webrequest"),
    ]:
        db.execute(
            f"CREATE VIEW {name} AS FROM read_parquet('{root}/{folder}/**/*.parquet', {options})"
        )
    db.execute("""CREATE VIEW batch AS
        SELECT hour, hostname, server_pid,
            min(n) AS sequence_min, max(n) AS sequence_max,
            count(*) AS count_actual, max(n) - min(n) + 1 AS count_expected,
            count_expected - count_actual AS count_different,
            count(*) - count(DISTINCT n) AS count_duplicate,
            count(*) - count(n) AS count_null_sequence,
            count_if(http_method = '<BADREQ>') AS count_bad_requests,
            count_if(dt = '-') AS count_incomplete,
            (count_actual / count_expected - 1) * 100 AS percent_different,
            count_different + count_duplicate AS count_lost
        FROM (SELECT *, if(http_method = '<BADREQ>' AND sequence = 0, NULL, sequence) AS n FROM raw)
        GROUP BY hour, hostname, server_pid""")

    by_host = f"SELECT hour, hostname, server_pid, {CLASSIC}, round(percent_different, 8) FROM"
    same(db, "figures by host", f"{by_host} hosts", f"{by_host} batch")
    sums = ", ".join(f"sum({column})" for column in HOURLY.split(","))
    same(
        db,
        "hourly figures",
        f"SELECT hour, {HOURLY}, percent_duplicate, percent_lost FROM hourly",
        f"""SELECT hour, {sums}, round(100 * sum(count_duplicate) / sum(count_expected), 8),
            round(100 * sum(count_lost) / sum(count_expected), 8) FROM batch GROUP BY hour""",
    )
    same(
        db,
        "refined rows",
        f"SELECT {SAMPLE}, epoch(ts) FROM refined",
        f"""SELECT {SAMPLE}, epoch(dt::TIMESTAMPTZ) FROM (SELECT DISTINCT * FROM raw)
            WHERE hour IN (SELECT hour FROM hourly WHERE verdict = 'good')""",
    )


if __name__ == "__main__":
    main(sys.argv[1])
