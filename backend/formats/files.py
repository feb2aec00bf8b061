"""What every reader shares: opening a file, walking a folder, and saying where a fault is."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from chirpwise.backend.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_FILES = 10_000
MAX_LINE_LENGTH = 10_000
_FAULTS_SHOWN = 10

ASIDE = re.compile(
    r"""[\s,;"]*$                                  # empty, or a spreadsheet's empty row
      | \s*(?:[!%]|//|```|[|:\s]{0,3}[-=_]{3}[-=_\s|+:]*$)  # a comment, a code fence or a rule
      | \s*\#(?!\d+[\s,;]|N/A|[A-Z/0]+[!?])        # but not the name "#3", nor #DIV/0!
    """,
    re.VERBOSE,
)
"""Matches a line that holds no data."""

T = TypeVar("T")


class FileError(InputError):
    """An input error whose message already names its file."""


def fault(path: Path, message: str, line: int | None = None) -> FileError:
    return FileError(f"{path}{f', line {line}' if line else ''}: {message}")


@contextmanager
def blame(path: Path, line: int | None = None) -> Iterator[None]:
    """Add the file and line to a refusal from code that knows neither."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise fault(path, str(error), line) from None
    except OSError as error:
        raise fault(path, f"it cannot be read. {error.strerror}.") from None


def quote(text: str) -> str:
    """A short, printable excerpt for a message."""
    text = text.strip()
    return repr(text if len(text) <= 90 else text[:89] + "…")


def read_text(path: Path) -> str:
    """UTF-8 text. Any other byte becomes U+FFFD, which no number or name accepts."""
    with blame(path):
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise InputError(
                f"{size / 1e6:,.0f} MB is over the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB for "
                "one file. Cut it to the band that you need."
            )
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    if text.count("\0", 0, 40) > 3:
        raise fault(path, "this is not UTF-8 text. Save or export it as CSV or text in UTF-8.")
    if not text or text.isspace():
        raise fault(path, "the file is empty.")
    return text


def tidy_name(text: str) -> str:
    """One printable line, so that names that look the same are the same."""
    if "\ufffd" in text:
        raise InputError(f"the name {quote(text)} is not in UTF-8. Save the file as UTF-8.")
    plain = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]", "", text)
    return " ".join(unicodedata.normalize("NFC", plain).split())


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The folder's own files of these kinds, by name, without hidden files and read-me notes."""
    with blame(folder):
        files = sorted(
            path
            for path in folder.iterdir()
            if path.suffix.lower() in suffixes
            and not path.name.lower().startswith((".", "~$", "readme", "license", "licence"))
            and path.is_file()
        )
    if len(files) > MAX_FILES:
        raise fault(folder, f"{len(files):,} files are over the limit of {MAX_FILES:,}.")
    return files


def read_each(paths: Sequence[Path], read: Callable[[Path], list[T]]) -> Iterator[list[T]]:
    """Read each file in turn. The faulty ones are named together, so that one pass fixes them."""
    faults = []
    for path in paths:
        try:
            yield read(path)
        except InputError as error:
            faults.append(str(error))
            if len(faults) == _FAULTS_SHOWN:
                break
    if faults:
        raise FileError("\n".join(faults))
