"""The names of one run, and the parts of the configuration that an operator edits."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
NAME = f"chaos-{secrets.token_hex(3)}"  # So that runs can share a cluster.
TOPIC, SECOND_TOPIC = f"{NAME}.data", f"{NAME}.second"
EVENTS, COMMITS = f"{NAME}.events", f"{NAME}.commits.text"
ROOT, OTHER_ROOT = f"/{NAME}", f"/{NAME}-other"
BUCKET = "hourgate"
# The local cluster's credentials. The SDK must look for no others.
AWS = {
    "AWS_ACCESS_KEY_ID": "hourgate",
    "AWS_SECRET_ACCESS_KEY": "hourgate-secret",
    "AWS_SESSION_TOKEN": "",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
OWN = "_hourgate/sources/text"
# Every instance raises the first flag of each kind. Edits add and remove the second.
FLAGS = {
    "ready": ["_PARTITIONED", "_LANDED"],
    "checked": ["_CHECKED", "_JUDGED"],
    "good": ["_GOOD", "_USABLE"],
}


def raw_folder(hour: str) -> str:
    return (
        f"raw/text/year={hour[:4]}/month={hour[5:7]}/day={hour[8:10]}/hour={hour[11:]}"
    )


@dataclass(frozen=True)
class Settings:
    brokers: str
    root: str
    s3: Mapping[str, object] | None = None
    topics: tuple[str, ...] = (TOPIC,)
    fields: dict[str, str] = field(default_factory=dict)
    path: str = "raw/${source}/year=${YEAR}/month=${MONTH}/day=${DAY}/hour=${HOUR}"
    flags: dict[str, list[str]] = field(default_factory=dict)
    grace: str = "30s"
    idle_after: str = "3s"
    max_wait: str = "15m"
    revise_after: str = "2s"
    reopen_hours: int = 168
    commit_age: str = "3s"
    commit_size: str = "256MiB"
    limits: dict[str, int] = field(default_factory=dict)

    def write(self, config: Path) -> Path:
        values = {key: json.dumps(value) for key, value in asdict(self).items()}
        values |= {"name": NAME, "brokers": self.brokers, "root": self.root}
        values["s3"] = f", s3: {values['s3']}" if self.s3 else ""
        config.write_text(
            Template((HERE / "hourgate.yaml").read_text()).substitute(values)
        )
        return config
