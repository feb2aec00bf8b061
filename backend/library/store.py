"""The user's own molecules: a file for each, so that damage to one loses no other."""

import hashlib
import logging
import unicodedata
from pathlib import Path

from chirpwise.backend.drafts import draft_of
from chirpwise.backend.errors import InputError
from chirpwise.backend.home import user_folder
from chirpwise.backend.library.entry import Entry, fold
from chirpwise.backend.spectroscopy.candidate import Candidate

_log = logging.getLogger(__name__)


def saved() -> list[Entry]:
    """In the order of their names. A damaged file is left in place, and named in the log."""
    entries = []
    for path in _folder().glob("*.json"):
        try:
            entries.append(Entry(_read(path)))
        except InputError as error:
            _log.warning("%s", error)
    return sorted(entries, key=lambda entry: fold(entry.name))


def load(name: str) -> Candidate | None:
    """The saved candidate of exactly this name, if there is one."""
    return _read(_path(name)) if is_saved(name) else None


def is_saved(name: str) -> bool:
    return _path(name).exists()


def save(candidate: Candidate, replace: bool = False) -> None:
    """Keep a candidate between sessions. A failed write leaves the library as it was."""
    path = _path(candidate.name)
    if path.exists() and not replace:
        raise InputError(f"Your library already has {candidate.name}. Rename it, or replace it.")
    with draft_of(path) as draft:
        draft.write_text(candidate.to_json(), encoding="utf-8")


def remove(name: str) -> None:
    try:
        _path(name).unlink()
    except FileNotFoundError:
        raise InputError(f"{name} is not among the molecules that you saved.") from None
    except OSError as error:
        raise InputError(f"Cannot remove {name} from {_folder()}: {error.strerror}.") from None


def _folder() -> Path:
    try:
        return user_folder("library")
    except OSError as error:
        raise InputError(
            f"Cannot open your library at {error.filename}: {error.strerror}. "
            "Set CHIRPWISE_HOME to a folder that you can write to."
        ) from None


def _path(name: str) -> Path:
    """A name may hold any text, so only its hash goes into the path."""
    text = unicodedata.normalize("NFC", name).encode(errors="surrogatepass")
    return _folder() / f"{hashlib.sha256(text).hexdigest()[:32]}.json"


def _read(path: Path) -> Candidate:
    try:
        return Candidate.from_json(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} in your library. {error}") from None
