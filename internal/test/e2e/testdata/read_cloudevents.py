"""Print what the official CloudEvents SDK makes of each line of standard input."""

import sys

from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

for line in sys.stdin:
    event = JSONFormat().read(CloudEvent, line)
    time, data = event.get_time(), event.get_data()
    assert time is not None and isinstance(data, dict)
    print(
        event.get_id(),
        event.get_type(),
        event.get_source(),
        event.get_subject(),
        int(time.timestamp()),
        data["stats"]["count_actual"],
    )
