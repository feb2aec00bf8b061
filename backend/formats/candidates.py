"""From a file or folder of any supported kind to candidates."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path

from chirpwise.backend.formats import constants, line_lists, pickett, quantum_chemistry, splatalogue
from chirpwise.backend.formats.files import blame, fault, files_in, read_each, read_text
from chirpwise.backend.formats.headings import FREQUENCY
from chirpwise.backend.formats.table import Table
from chirpwise.backend.spectroscopy.candidate import Candidate

CANDIDATE_SUFFIXES = (
    ".cat",
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".data",
    ".html",
    ".htm",
    ".log",
    ".out",
)
_HEADINGS = "|".join((constants.B_CONSTANT, FREQUENCY, line_lists.INTENSITY, splatalogue.MARK))


def read_candidates(path: str | PathLike[str], most: int | None = None) -> list[Candidate]:
    """Every candidate in a file or folder. The content decides the kind of each file.

    Where two files give the same name, each of the two gets its file's name added. With
    `most`, the reading stops with an error as soon as there are more candidates than that.
    """
    paths, found, count = candidate_files(Path(path)), [], 0
    for own in read_each(paths, partial(_read, most=most)):
        found.append(own)
        count += len(own)
        if most is not None and count > most:
            raise fault(Path(path), f"there are more candidates than the limit of {most:,}.")
    uses = Counter(candidate.name for own in found for candidate in own)
    return [
        replace(c, name=f"{c.name} ({file.name})") if uses[c.name] > 1 else c
        for file, own in zip(paths, found, strict=True)
        for c in own
    ]


def candidate_files(path: Path) -> list[Path]:
    """The file itself, or a folder's files of candidates, leaving out SPCAT's own logs."""
    with blame(path):
        if not path.is_dir():
            return [path]
        paths = files_in(path, CANDIDATE_SUFFIXES)
        paths = [p for p in paths if p.suffix != ".out" or not p.with_suffix(".int").exists()]
    if not paths:
        raise fault(path, f"the folder holds no candidates ({', '.join(CANDIDATE_SUFFIXES)}).")
    return paths


def _read(path: Path, most: int | None) -> list[Candidate]:
    with blame(path):
        return list(islice(_candidates(path, read_text(path)), None if most is None else most + 1))


def _candidates(path: Path, text: str) -> Iterable[Candidate]:
    if quantum_chemistry.is_output(text):
        return [quantum_chemistry.read_output(path, text)]
    if pickett.is_catalog(path, text):
        return pickett.read_catalog(path, text)
    if path.suffix.lower() in (".log", ".out"):
        raise fault(path, "this is not an output of Gaussian or ORCA.")
    table = Table(path, text, _HEADINGS)
    if table.column(splatalogue.MARK) is not None:
        return splatalogue.read_splatalogue(table)
    if table.column(constants.B_CONSTANT) is not None and table.column(FREQUENCY) is None:
        return constants.read_constants(table)
    return line_lists.read_line_list(table)
