"""Count a Parquet table's rows with pyarrow, which reads them through S3."""

import sys

from pyarrow import dataset, fs  # type: ignore[import-untyped]


def main(endpoint: str, table: str) -> None:
    """The credentials come from the environment."""
    bucket = fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1")
    folder = table.removeprefix("s3://")
    rows = dataset.dataset(folder, filesystem=bucket, partitioning="hive").to_table()
    print(rows.num_rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
