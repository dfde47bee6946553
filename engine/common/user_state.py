"""What is remembered from one launch to the next. It can be private, so only its user can read it."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path

from engine.common.errors import InputError
from engine.common.files import replacing


def state_folder() -> Path:
    """XDG_STATE_HOME moves it on every system, which is how tests and scripts keep out of the user's own."""
    chosen = Path(os.environ.get("XDG_STATE_HOME", ""), "ensemble-lab")
    return chosen if chosen.is_absolute() else user_state_path("ensemble-lab", appauthor=False)


def write_state(path: Path, content: bytes) -> None:
    with suppress(OSError, InputError):  # a read-only home must not stop the work itself
        for folder in reversed(path.relative_to(state_folder()).parents):
            (state_folder() / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path, private=True) as temporary:
            temporary.write_bytes(content)


@dataclass(frozen=True)
class StoredList:
    """Texts in a JSON file, the latest first. It is read afresh each time, since other windows share it."""

    name: str
    limit: int | None = None  # the oldest are dropped beyond this

    @property
    def path(self) -> Path:
        return state_folder() / f"{self.name}.json"

    def read(self) -> list[str]:
        """A list that cannot be read is an empty one."""
        try:
            items = json.loads(self.path.read_bytes())
        except (OSError, ValueError):
            return []
        return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []

    def add(self, item: str) -> None:
        self.write([item, *(other for other in self.read() if other != item)][: self.limit])

    def write(self, items: list[str]) -> None:
        write_state(self.path, json.dumps(items).encode())
