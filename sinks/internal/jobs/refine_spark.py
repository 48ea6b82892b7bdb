"""Run hourgate's refine on the executors. Every rule is in the binary; this only moves bytes.

Arguments: the number of shares, and "compare" if the hour may hold duplicates.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyspark import SparkContext, SparkFiles

# An entry is a row's fingerprint, and then its place in its share.
FINGERPRINT, ENTRY = 16, 24


def hourgate(step: str, share: int, given: bytes = b"") -> bytes:
    """Run a step of a share, in the folder of the files that came with the job."""
    binary = os.path.abspath(SparkFiles.get("hourgate-binary"))
    done = subprocess.run(
        [binary, "refine-share", step, str(share)],
        cwd=SparkFiles.getRootDirectory(),
        input=given,
        capture_output=True,
        check=False,
    )
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").strip()[:2000]
        raise RuntimeError(f"share {share} ended with {done.returncode}: {said}")
    return done.stdout


def deal(share: int, buckets: int) -> Iterator[tuple[int, tuple[int, bytes]]]:
    """Send equal fingerprints to one bucket, in blocks: Spark is slow with a record for each row."""
    entries = hourgate("fingerprints", share)
    blocks: defaultdict[int, bytearray] = defaultdict(bytearray)
    for at in range(0, len(entries), ENTRY):
        bucket = int.from_bytes(entries[at : at + 4], "little") % buckets
        blocks[bucket] += entries[at : at + ENTRY]
    for bucket, block in blocks.items():
        yield bucket, (share, bytes(block))


def find_repeats(blocks: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Give each share the places of its rows that an earlier row equals."""
    seen: set[bytes] = set()
    # Sorted, since a bucket that is computed again must keep the same rows.
    for share, block in sorted(blocks):
        places = bytearray()
        for at in range(0, len(block), ENTRY):
            fingerprint = block[at : at + FINGERPRINT]
            if fingerprint in seen:
                places += block[at + FINGERPRINT : at + ENTRY]
            seen.add(fingerprint)
        if places:
            yield share, bytes(places)


def refine(spark: SparkContext, count: int, compare: bool) -> None:
    shares = spark.parallelize(range(count), count)
    if not compare:
        shares.foreach(lambda share: write(share, []))
        return
    buckets = shares.flatMap(lambda share: deal(share, count)).groupByKey(count, int)
    repeats = buckets.values().flatMap(find_repeats)
    # A share without repeats is written too.
    nothing = shares.map(lambda share: (share, b""))
    repeats.union(nothing).groupByKey(count, int).foreach(lambda work: write(*work))


def write(share: int, repeats: Iterable[bytes]) -> None:
    hourgate("write", share, b"".join(repeats))


def main() -> None:
    try:
        with SparkContext() as spark:
            print("application", spark.applicationId, flush=True)
            refine(spark, int(sys.argv[1]), "compare" in sys.argv[2:])
    except Exception as error:
        # The attempt's error is the end of the output, which would be Java's stack.
        cause = re.search(r"share \d+ ended with -?\d+: .*", str(error))
        if cause:
            sys.exit(cause[0])
        raise


if __name__ == "__main__":
    main()
