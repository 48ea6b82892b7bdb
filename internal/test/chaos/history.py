"""What the operator did, which the checker needs in order to tell right from wrong."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from settings import Settings

NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass
class Command:
    kind: str
    hour: str
    revision: int | None = None  # The one that the command said that it made.


@dataclass
class Damage:
    """A file in an hour's folder that was deleted, cut short or added."""

    hour: str
    name: str
    began: datetime
    done: datetime = NEVER
    repaired: datetime = NEVER
    last_revision: int = 0  # The hour's latest one before the repair began.


@dataclass
class History:
    # For each instance, when it started and with what.
    starts: list[list[tuple[datetime, Settings]]]
    # When each record of the second topic was first seen to be readable.
    readable_at: dict[bytes, datetime]
    # By their --reason, which is unique.
    commands: dict[str, Command] = field(default_factory=dict)
    damage: list[Damage] = field(default_factory=list)
    # What each deleted or truncated manifest held, by path.
    lost_manifests: dict[str, bytes] = field(default_factory=dict)
    # On S3, the key of each delete that was delivered late, and when.
    late_deletes: list[tuple[str, datetime]] = field(default_factory=list)

    def periods(self) -> list[tuple[datetime, datetime, Settings]]:
        """From when until when each configuration was in force on some instance."""
        return [
            (began, ended, settings)
            for starts in self.starts
            for (began, settings), ended in zip(
                starts, [at for at, _ in starts[1:]] + [NEVER], strict=False
            )
        ]
