"""Reading and writing one session."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from chirpwise.backend.arrays import Band
from chirpwise.backend.errors import SessionError
from chirpwise.backend.inference.engine import Result
from chirpwise.backend.progress import Progress, silent
from chirpwise.backend.session import database, rows
from chirpwise.backend.session.entries import (
    CandidateChange,
    Change,
    Changes,
    Entry,
    Message,
    Visit,
)
from chirpwise.backend.session.facts import Facts
from chirpwise.backend.setup import Setup
from chirpwise.backend.spectrometer import Capabilities, Fid, Measurement, Spectrum
from chirpwise.backend.spectroscopy.candidate import Candidate

SUFFIX = ".chirp"
_BATCH = 500
"""Visits for each query. A reader holds up the writer only for as long as one query takes."""
_COPY_PAGES = 4096


class Session(Facts):
    """One `.chirp` file. Any number can read it while one adds to it, each from its own thread."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        self._holdings = ExitStack()
        self._candidates: dict[str, Candidate] = {}
        self._step = self._select("SELECT coalesce(max(step), 0) FROM log")[0][0]

    @classmethod
    def open(cls, path: Path | str, *, write: bool = False) -> Self:
        path = Path(path)
        with ExitStack() as holdings:
            connection = holdings.enter_context(closing(database.connect(path)))
            if write:
                holdings.enter_context(database.locked(path))
                database.check_writable(connection, path)
            else:
                connection.execute("PRAGMA query_only = ON")
            session = cls(path, connection)
            session._holdings = holdings.pop_all()
            return session

    @classmethod
    @contextmanager
    def create(
        cls, path: Path, setup: Setup, capabilities: Capabilities, *, replace: bool = False
    ) -> Iterator[Self]:
        """A new session for the block to fill. The file appears when the block has succeeded."""
        from importlib.metadata import version  # Slow to import.

        with database.drafted(path, replace=replace) as connection:
            database.create_tables(connection)
            session = cls(path, connection)
            session.set_facts(
                version=version("chirpwise"),
                created_s=time.time(),
                setup=setup.model_dump(mode="json"),
                capabilities=capabilities,
                identities={},
                notes=setup.sample.notes,
                running=False,
                result=None,
            )
            yield session

    def close(self) -> None:
        self._holdings.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def visit_count(self) -> int:
        return int(self._select("SELECT coalesce(max(number) + 1, 0) FROM visits")[0][0])

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.changes().candidates

    @property
    def masks_mhz(self) -> tuple[Band, ...]:
        return self.changes().masks_mhz

    def changes(self, visits: int | None = None) -> Changes:
        """The log but for its visits, up to when it held this many of them or else to its end."""
        found = self._select("SELECT step, kind, json FROM log WHERE kind != 'visit' ORDER BY step")
        with database.explained(self.path):
            dated = [
                (step - 1 - index, self._change(kind, text))
                for index, (step, kind, text) in enumerate(found)
                if visits is None or step - 1 - index <= visits
            ]
            return Changes.of(dated)

    def visits(self, numbers: Sequence[int] | None = None) -> Iterator[Visit]:
        """These ascending visits, or else all."""
        numbers = range(self.visit_count) if numbers is None else numbers
        for start in range(0, len(numbers), _BATCH):
            batch = numbers[start : start + _BATCH]
            marks = ",".join("?" * len(batch))
            found = self._select(f"SELECT * FROM visits WHERE number IN ({marks})", *batch)
            with database.explained(self.path):
                by_number = {row[0]: row for row in found}
                visits = [rows.to_visit(by_number[number]) for number in batch]
            yield from visits

    def measurement(self, visit: Visit | int) -> Measurement:
        if not isinstance(visit, Visit):
            (visit,) = self.visits([visit])
        found = self._select("SELECT fid, data, crc32 FROM records WHERE number = ?", visit.number)
        with database.explained(self.path):
            record = rows.to_record(visit.request, *found[0])
        return Measurement(visit.request, record, visit.averaging_s, visit.retune_s)

    def measurements(self) -> Iterator[Measurement]:
        """Those that are evidence."""
        changes = self.changes()
        return (self.measurement(visit) for visit in self.visits() if changes.counts(visit))

    def messages(self, most: int = -1) -> tuple[Message, ...]:
        query = "SELECT clock_s, text FROM messages ORDER BY number DESC LIMIT ?"
        return tuple(Message(*row) for row in reversed(self._select(query, most)))

    def picture(self) -> dict[str, bytes]:
        return dict(self._select("SELECT name, data FROM picture"))

    def append(
        self,
        entries: Iterable[Entry],
        result: Result | None,
        record: Fid | Spectrum | None = None,
        flushing: Callable[[], object] = lambda: None,
    ) -> None:
        """Commit entries, the record of the visit among them, and the result after them, as one.

        `flushing` is called just before the wait for the disk, to start work on another thread.
        """
        step = self._step
        with self._transaction():
            for entry in entries:
                step += 1
                self._insert(step, entry, record)
            self._set("result", result)
            flushing()
        self._step = step

    def add_message(self, message: Message) -> None:
        with self._transaction():
            self._put("messages", None, message.clock_s, message.text)

    def set_picture(self, parts: Mapping[str, bytes]) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM picture")
            self._db.executemany("INSERT INTO picture VALUES (?, ?)", parts.items())

    def save_as(
        self,
        path: Path,
        progress: Progress = silent,
        *,
        replace: bool = False,
    ) -> None:
        """Write a whole copy, which appears only when it is complete."""
        if path.resolve() == self.path.resolve():
            raise SessionError(f"The session is already saved as {path}. Choose another name.")
        with database.drafted(path, replace=replace) as copy:
            self._db.backup(
                copy,
                pages=_COPY_PAGES,
                progress=lambda _, left, total: progress(1 - left / total, "Saving a copy"),
            )

    def _insert(self, step: int, entry: Entry, record: Fid | Spectrum | None) -> None:
        if isinstance(entry, Visit):
            assert record is not None
            self._put("log", step, entry.clock_s, "visit", None)
            self._put("visits", *rows.visit_row(entry, step))
            self._put("records", entry.number, *rows.record_row(entry.request, record))
            return
        body: object = entry
        if isinstance(entry, CandidateChange):
            body = {"digests": [self._keep(candidate) for candidate in entry.candidates]}
        self._put("log", step, time.time(), rows.KINDS[type(entry)], rows.to_json(body))

    def _keep(self, candidate: Candidate) -> str:
        text = candidate.to_json()
        digest = rows.digest(text)
        self._db.execute("INSERT OR IGNORE INTO candidates VALUES (?, ?)", (digest, text))
        return digest

    def _change(self, kind: str, text: str) -> Change:
        fields = rows.fields_of(text)
        if rows.CHANGES[kind] is not CandidateChange:
            return rows.CHANGES[kind](**fields)
        for digest in set(fields["digests"]) - self._candidates.keys():
            ((stored,),) = self._select("SELECT json FROM candidates WHERE digest = ?", digest)
            if rows.digest(stored) != digest:
                raise ValueError("the candidate's digest differs")
            self._candidates[digest] = Candidate.from_json(stored)
        return CandidateChange(tuple(self._candidates[digest] for digest in fields["digests"]))

    def _put(self, table: str, *values: object) -> None:
        self._db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)
