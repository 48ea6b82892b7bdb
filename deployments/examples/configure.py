#!/usr/bin/env python3
"""A configure hook: sizes the job for the hour, and skips an hour too small to be worth one."""

import json
import sys

job = json.load(sys.stdin)
records = job["event"]["data"]["stats"]["count_actual"]
if records < int(job["properties"].get("least.records", "1")):
    json.dump({"skip": f"only {records} records"}, sys.stdout)
else:
    partitions = str(1 + records // 5_000_000)
    changes = {"spark.sql.shuffle.partitions": partitions, "least.records": None}
    json.dump({"properties": changes}, sys.stdout)
