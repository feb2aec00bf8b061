"""Writing a file whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chirpwise.backend.errors import InputError


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which takes the name `path` only when the block has succeeded."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing(path):
        try:
            yield draft
            with draft.open("ab") as file:  # Else a power cut could leave neither old nor new.
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Explain the system's refusal to write there."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Close any program that has it open, or "
            "choose another place."
        ) from None
