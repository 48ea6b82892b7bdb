"""What the Python peers share: the raw columns, and how to talk to the harness."""

import json
import sys
from collections.abc import Callable, Mapping

_NUMBERS = {"sequence": "BIGINT", "time_firstbyte": "DOUBLE", "response_size": "BIGINT"}
_NAMES = """hostname server_pid sequence dt time_firstbyte ip cache_status http_status
    response_size http_method uri_host uri_path uri_query content_type referer
    x_forwarded_for user_agent accept_language x_analytics range x_cache accept tls
    ch_ua ch_ua_mobile ch_ua_platform ch_ua_arch ch_ua_bitness ch_ua_full_version_list
    ch_ua_model ch_ua_platform_version termination_state"""

# The refined table's raw columns, with type names that both DuckDB and Spark know.
RAW_COLUMNS = {name: _NUMBERS.get(name, "STRING") for name in _NAMES.split()}
THREADS = 2


def measured(work: Callable[[], Mapping[str, int] | None]) -> None:
    """Do the work between the harness's two marks, then stay until it has read /proc."""
    print("started", flush=True)
    print("done", json.dumps(work() or {}), flush=True)
    sys.stdin.read()
