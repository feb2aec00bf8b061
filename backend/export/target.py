"""Where an export may go."""

from pathlib import Path

from chirpwise.backend.drafts import writing
from chirpwise.backend.errors import InputError


def check_target(path: Path, *, overwrite: bool) -> None:
    """A session is known by its content too, so that no link or new name exposes it."""
    with writing(path):
        if not path.parent.is_dir():
            raise InputError(f"The folder {path.parent} does not exist. Create it first.")
        if path.suffix.lower() == ".chirp" or _is_database(path):
            raise InputError(
                f"{path} is for a session, which no export replaces. Choose another name."
            )
        if path.exists() and not (overwrite and path.is_file()):
            raise InputError(f"{path} exists. Choose another name, or ask to overwrite it.")


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
