"""One reader for every text table, as people really save them.

The first rows of numbers give the separator and the decimal mark. The heading is the last line
above them that names a known column. From there on, each line is data, an aside or an error.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, starmap, zip_longest
from pathlib import Path

import numpy as np

from chirpwise.backend.arrays import Floats
from chirpwise.backend.errors import InputError
from chirpwise.backend.formats.files import ASIDE, MAX_LINE_LENGTH, FileError, fault, quote
from chirpwise.backend.formats.headings import MHZ_PER_UNIT, UNIT, Heading
from chirpwise.backend.formats.numbers import decimal_mark, is_number, parse_number

MAX_TITLE_LINES = 2_000
_SAMPLE_ROWS = 40
_BLOCK = 200_000
"""Characters that numpy parses at once. A block that it refuses is read again line by line."""
_SEPARATORS = ("\t", ";", "|", ",", ":", " ")
_WORD = re.compile(r'"([^"]*)"|(\S+(?:\s+[(\[][^()\[\]]*[)\]]|\s+(?:/\s*|in\s+)?[kMG]Hz\b)?)')
_UNITS = re.compile(r"[(\[/].*|.{0,3}hz|cm.{1,3}|debye|[a-z%-]|.?[vw]|db.?|a\.?u\.?|arb.*|units?|")
_FAILED_NUMBER = re.compile(r".*\d|nan$|-?inf$|n/?a$|#|$", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    table: "Table"
    line: int
    cells: Sequence[str]

    def text(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def number(self, column: int | None, blank: float | None = None) -> float:
        """The cell's value. An empty cell or a dash is `blank`, or an error if that is None."""
        cell = self.text(column)
        if not cell.strip("-–—−") and blank is not None:
            return blank
        try:
            return parse_number(cell, self.table.mark)
        except InputError as error:
            where = self.table.describe(column)
            raise self.fault(f"in {where}, {error} Correct the line or remove it.") from None

    def fault(self, message: str) -> FileError:
        return fault(self.table.path, message, self.line)


class Table:
    """`known` is a pattern for the `Heading` names that mark a line as the heading."""

    def __init__(self, path: Path, text: str, known: str) -> None:
        self.path, self._text = path, text
        head = text[: MAX_TITLE_LINES * 500].split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES]
        if long := [n for n, line in enumerate(head, 1) if len(line) > MAX_LINE_LENGTH]:
            message = f"a line is over the limit of {MAX_LINE_LENGTH:,} characters."
            raise fault(path, message, long[0])
        self._separator, sample = _sample(head)
        if not sample:
            where = f" in the first {len(head):,} lines" if len(head) == MAX_TITLE_LINES else ""
            raise fault(path, f"there is no row with two or more numbers{where}. Check the file.")
        rows = [self._split(head[index]) for index in sample]
        self.mark = decimal_mark(cell for row in rows for cell in row)
        self.width = max(i for row in rows for i, cell in enumerate(row, 1) if is_number(cell))
        """The number of columns, up to the last that holds a number."""
        self.headings: list[Heading] = []
        self._heading_line: str | None = None
        self._first = self._read_heading(head[: sample[0]], len(rows[0]), known)
        self._titles = head[: self._first]
        self._start = sum(len(line) + 1 for line in self._titles)
        self._check_commas(rows, sample[0] + 1)

    def column(self, pattern: str) -> int | None:
        """The first column whose heading has such a name."""
        return next((i for i, h in enumerate(self.headings) if h.matches(pattern)), None)

    def describe(self, column: int | None) -> str:
        heading = self.heading(column).text
        return f"column {quote(heading)}" if heading else f"column {(column or 0) + 1}"

    def heading(self, column: int | None) -> Heading:
        known = column is not None and column < len(self.headings)
        return self.headings[column or 0] if known else Heading.of("")

    def frequency_unit(self, column: int | None) -> str:
        """From the heading, or else from a title that names one unit and no value in it."""
        if self.heading(column).unit in MHZ_PER_UNIT:
            return self.heading(column).unit
        titles = re.sub(r"\d\s*[kmgt]?hz", "", "\n".join(self._titles).lower())
        about = " ".join(re.findall(r"(?:freq|unit).*", titles))
        named = {found[1] for found in UNIT.finditer(about)} & MHZ_PER_UNIT.keys()
        return named.pop() if len(named) == 1 else ""

    def rows(self, limit: int) -> Iterator[Row]:
        """Each row of data. One with more cells than headings is refused, as they have shifted."""
        for row in chain.from_iterable(starmap(self._rows, self._blocks(limit))):
            if self.headings and any(row.cells[len(self.headings) :]):
                raise row.fault(
                    f"there are {len(row.cells)} values under {len(self.headings)} headings. "
                    "Put quotes around a name or a number that holds the separator."
                )
            if _TOTAL.fullmatch(row.cells[0]):
                raise row.fault(f"{quote(row.cells[0])} is a summary, not data. Remove the line.")
            yield row

    def numbers(self, columns: Sequence[int], limit: int) -> Floats:
        """These columns of every row, at numpy's speed. Other columns may hold anything."""
        parts = []
        for block, line in self._blocks(limit):
            values = self._quickly(block, columns)
            if values is None:
                kept = [each for each in block.split("\n") if not self._is_aside(each)]
                values = self._quickly("\n".join(kept) + "\n", columns)
            if values is None:
                rows = [[row.number(c) for c in columns] for row in self._rows(block, line)]
                values = np.reshape(rows, (-1, len(columns)))
            parts.append(values.T.copy())  # So that each column ends up contiguous.
        return np.concatenate(parts, axis=1)

    def _blocks(self, limit: int) -> Iterator[tuple[str, int]]:
        """The data in runs of whole lines, each with the number of its first."""
        if self._text.count("\n", self._start) > limit:
            self._text = self._text.rstrip(",;\t\n")  # A spreadsheet may add a million empty rows.
            if self._text.count("\n", self._start) >= limit:
                raise fault(self.path, f"the table is over the limit of {limit:,} rows.")
        start, line = self._start, self._first + 1
        while start < len(self._text):
            end = self._text.find("\n", start + _BLOCK) + 1 or len(self._text)
            block = self._text[start:end]
            yield block, line
            start, line = end, line + block.count("\n")

    def _quickly(self, block: str, columns: Sequence[int]) -> Floats | None:
        if block.isspace():
            return None
        if self.mark == ",":
            if "." in block:
                return None
            parts = block.split('"')
            numbers = slice(1, None, 2) if self._separator == "," else slice(None)
            parts[numbers] = [part.replace(",", ".") for part in parts[numbers]]
            block = '"'.join(parts)
        separator = self._separator.strip(" ") or None
        try:
            values = np.loadtxt(
                io.StringIO(block),
                delimiter=separator,
                usecols=columns,
                comments=None,
                quotechar='"',
                ndmin=2,
            )
        except ValueError:
            return None
        quotes_closed = '"' not in block or len(values) == block.strip().count("\n") + 1
        return values if quotes_closed and np.isfinite(values).all() else None

    def _rows(self, text: str, first_line: int) -> Iterator[Row]:
        lines = enumerate(text.split("\n"), first_line)
        for number, line in lines:
            if self._is_aside(line):
                continue
            if line.count('"') % 2:  # A spreadsheet cell may hold one line break.
                line += " " + next(lines, (0, ""))[1]
            if line.count('"') % 2 or len(line) > MAX_LINE_LENGTH:
                raise fault(self.path, f"{quote(line)} is too long or has an open quote.", number)
            yield Row(self, number, self._split(line))

    def _is_aside(self, line: str) -> bool:
        return line == self._heading_line or ASIDE.match(line) is not None

    def _split(self, line: str) -> list[str]:
        return _split(line, self._separator)

    def _read_heading(self, above: list[str], width: int, known: str) -> int:
        """Set the headings from the lines above the first sound row, and say where data starts."""
        for index in reversed(range(len(above))):
            cells = self._split(above[index].lstrip("#!% "))
            fits = len(cells) == width if self._separator == " " else len(cells) > 1
            if not fits or any(map(is_number, cells)):
                continue
            if not any(Heading.of(cell).matches(known) for cell in cells):
                continue
            self._heading_line, first = above[index], index + 1
            units = self._split(above[first].lstrip("#!% ")) if first < len(above) else []
            if units and all(_UNITS.fullmatch(cell.lower()) for cell in units):
                pairs = zip_longest(cells, units, fillvalue="")
                cells = [f"{c} ({u.strip('()[]/')})" if u else c for c, u in pairs]
                first += 1
            self.headings = [Heading.of(cell) for cell in cells]
            return first
        return self._start_without_heading(above, width)

    def _start_without_heading(self, above: list[str], width: int) -> int:
        """A damaged first row must be reported, and not taken for a title."""
        first = len(above)
        for index in reversed(range(len(above))):
            cells = self._split(above[index])
            if ASIDE.match(above[index]):
                continue
            if len(cells) == width and not any(map(is_number, cells)) and first == len(above):
                self.headings, self._heading_line = [Heading.of(c) for c in cells], above[index]
                break
            if not (
                is_number(cells[0]) or (len(cells) == width and _FAILED_NUMBER.match(cells[0]))
            ):
                break
            first = index
        return first

    def _check_commas(self, rows: list[list[str]], line: int) -> None:
        whole = all(cell.lstrip("-").isdigit() for row in rows for cell in row if cell)
        if self._separator == "," and whole and self.width > max(len(self.headings), 2):
            raise fault(
                self.path,
                "commas seem to separate both columns and decimals. "
                "Save the table with decimal points, or with semicolons between columns.",
                line,
            )


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [quoted or word for quoted, word in _WORD.findall(line)]
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in cells]


def _sample(head: list[str]) -> tuple[str, list[int]]:
    """The separator that makes the most of the text into numbers, and its first such rows."""
    lines = [(i, line) for i, line in enumerate(head) if not ASIDE.match(line)]

    def digits(line: str, separator: str) -> int:
        found = [len(cell) for cell in _split(line, separator) if is_number(cell)]
        weight = 3 if separator in "\t|" else 2  # Else such a table could be split at its spaces.
        return weight * sum(found) if len(found) > 1 else 0

    last = [line for _, line in lines[-_SAMPLE_ROWS:]]
    best = max(_SEPARATORS, key=lambda separator: sum(digits(line, separator) for line in last))
    return best, list(islice((i for i, line in lines if digits(line, best)), _SAMPLE_ROWS))
