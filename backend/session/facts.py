"""What a session holds beside its log: the setup, the notes and the latest result."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from chirpwise.backend.inference.engine import Result
from chirpwise.backend.session import database, rows
from chirpwise.backend.setup import Setup
from chirpwise.backend.spectrometer import Capabilities
from chirpwise.backend.spectroscopy.candidate import Candidate

T = TypeVar("T")

_SEALED = ("setup", "capabilities", "population")
"""These never change, and drive the rack and the engine. Each is stored with its digest."""


class Facts:
    """The `facts` table of an open session."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection

    @cached_property
    def setup(self) -> Setup:
        return self._fact("setup", Setup.model_validate_json)

    @cached_property
    def capabilities(self) -> Capabilities:
        return self._fact("capabilities", lambda text: Capabilities(**rows.fields_of(text)))

    @cached_property
    def population(self) -> list[Candidate] | None:
        """The molecules behind the published method's prior, if they are the user's own."""
        if self._text("population") is None:
            return None
        return [Candidate.from_json(text) for text in self._fact("population", json.loads)]

    @property
    def version(self) -> str:
        """Of the Chirpwise that created it."""
        return str(self._fact("version", json.loads))

    @property
    def created_s(self) -> float:
        return self._fact("created_s", float)

    @property
    def identities(self) -> dict[str, str]:
        return self._fact("identities", rows.fields_of)

    @property
    def notes(self) -> str:
        return str(self._fact("notes", json.loads))

    @cached_property
    def profile_name(self) -> str | None:
        """Of the saved profile that the setup holds a copy of, if it drives a real rack."""
        return str(self._fact("profile_name", json.loads)) if self._text("profile_name") else None

    @property
    def judged(self) -> bool:
        """Whether a result is stored."""
        return self._fact("result", str) != "null"

    @property
    def result(self) -> Result:
        """As it was stored with the last entry, whatever today's engine would say."""
        if self.judged:
            return self._fact("result", rows.to_result)
        return Result("undecided", False, "Not judged yet.", (), {}, 0, 0, 0.0, 0.0)

    @property
    def running(self) -> bool:
        """Whether its run was started, and has not paused, stopped or finished since."""
        return self._fact("running", str) == "true"

    @property
    def interrupted(self) -> bool:
        """Whether the process that was running it is gone, as after a crash."""
        return self.running and not database.is_locked(self.path)

    def set_facts(self, **facts: object) -> None:
        with self._transaction():
            for name, value in facts.items():
                self._set(name, value)

    def _fact(self, name: str, decode: Callable[[str], T]) -> T:
        text, digest = self._text(name), name in _SEALED and self._text(f"{name} digest")
        with database.explained(self.path):
            if text is None or (digest and json.loads(digest) != rows.digest(text)):
                raise ValueError(f"the {name} is missing, or its digest differs")
            return decode(text)

    def _text(self, name: str) -> str | None:
        found = self._select("SELECT json FROM facts WHERE name = ?", name)
        return found[0][0] if found else None

    def _set(self, name: str, value: object) -> None:
        text = rows.to_json(value)
        self._db.execute(
            "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET json = excluded.json",
            (name, text),
        )
        if name in _SEALED:
            self._set(f"{name} digest", rows.digest(text))

    def _select(self, query: str, *values: object) -> list[Any]:
        with database.explained(self.path):
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with database.explained(self.path), self._db:
            yield
