"""Tables with a row of rotational constants for each candidate."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats.files import blame, quote, read_text, tidy_name
from chirpwise.backend.formats.headings import MHZ_PER_UNIT
from chirpwise.backend.formats.numbers import parse_number
from chirpwise.backend.formats.table import Row, Table
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.origin import marked
from chirpwise.backend.spectroscopy.rotor import WATSON_A, WATSON_S, Quadrupole

MAX_ROWS = 200_000
NAME = r"name|(molecule|candidate|species|compound|conformer|isomer)(name)?"
B_CONSTANT = "b[0e]?"
_COLUMNS = {
    "name": NAME,
    "a_mhz": "a[0e]?",
    "b_mhz": B_CONSTANT,
    "c_mhz": "c[0e]?",
    **{f"mu_{axis}_debye": f"(mu|u|dipole){axis}(est|calc)?" for axis in "abc"},
    "relative_uncertainty": "(rel|relative)(unc|uncertainty|error)|uncertainty",
}
_NOT_FOR_LINEAR = {"a_mhz", "c_mhz", "mu_b_debye", "mu_c_debye"}
_NOT_FOR_POPULATION = {"name", "relative_uncertainty"}
_COUPLING = (
    "Give one nucleus, under chi_aa and chi_bb_minus_cc, with no factor. For more, use a catalog."
)
_NITROGEN_MHZ = 12.0
"""A coupling up to this size is taken as that of a spin of 1, if the table gives no spin."""
_LEAST_B_MHZ = 100.0
"""With no unit stated, a smaller B is more likely to be in GHz or wavenumbers."""


def read_constants(table: Table) -> Iterator[Candidate]:
    layout = _Layout.of(table, optional=set())
    lines: dict[str, int] = {}
    for row in table.rows(MAX_ROWS):
        with blame(table.path, row.line):
            name = tidy_name(row.text(layout.columns["name"]))
            candidate = layout.with_uncertainty(layout.candidate(name, row), row)
        if (first := lines.setdefault(candidate.name, row.line)) != row.line:
            raise row.fault(f"{quote(candidate.name)} is also on line {first}. Rename one.")
        yield candidate


def read_population(path: str | PathLike[str], most: int) -> list[Candidate]:
    """Up to `most` molecules, at even steps, from a table that needs no names or uncertainties."""
    path = Path(path)
    with blame(path):
        table = Table(path, read_text(path), B_CONSTANT)
        layout = _Layout.of(table, optional=_NOT_FOR_POPULATION)
    rows = list(table.rows(MAX_ROWS))
    molecules = []
    for row in rows[:: math.ceil(len(rows) / most)]:
        with blame(path, row.line):
            molecules.append(layout.candidate(f"molecule {row.line}", row))
    return molecules


@dataclass(frozen=True)
class _Layout:
    columns: dict[str, int | None]
    distortion: dict[str, int]
    coupling: dict[str, int]
    mhz_per_unit: dict[int | None, float]
    unit_stated: bool

    @classmethod
    def of(cls, table: Table, optional: set[str]) -> "_Layout":
        columns = {key: table.column(pattern) for key, pattern in _COLUMNS.items()}
        needed = [key for key in _COLUMNS if key not in optional]
        missing = [key for key in needed if columns[key] is None]
        if {"a_mhz", "c_mhz"} <= set(missing):
            missing = [key for key in missing if key not in _NOT_FOR_LINEAR]
        if missing:
            advice = "" if optional else " The last is 'measured', 'computed' or a share, as 0.01."
            if any("\ufffd" in heading.text for heading in table.headings):
                advice = " Some headings are not in UTF-8, so save the file as CSV in UTF-8."
            raise InputError(
                f"the table of constants has no column {', '.join(missing)}. It needs "
                f"{', '.join(needed)}.{advice}"
            )
        stated = table.frequency_unit(columns["b_mhz"])
        usual = MHZ_PER_UNIT.get(stated, 1.0)
        scales = (MHZ_PER_UNIT.get(heading.unit, usual) for heading in table.headings)
        return cls(
            columns,
            _distortion_columns(table),
            _coupling_columns(table),
            dict(enumerate(scales)),
            bool(stated),
        )

    def candidate(self, name: str, row: Row) -> Candidate:
        a, b, c = (self.columns[f"{axis}_mhz"] for axis in "abc")
        if not self.unit_stated and 0 < row.number(b) < _LEAST_B_MHZ:
            raise InputError(
                f"B = {row.number(b):g} hardly looks like MHz. Head its column 'B (GHz)', or "
                "with whatever unit it has."
            )
        linear = not row.number(a, blank=0.0)
        dipole = [row.number(self.columns[f"mu_{axis}_debye"], blank=0.0) for axis in "abc"]
        return Candidate.from_constants(
            name,
            a_mhz=None if linear else self._mhz(row, a),
            b_mhz=self._mhz(row, b),
            c_mhz=None if linear and not row.number(c, blank=0.0) else self._mhz(row, c),
            dipole_debye=dipole,
            distortion_mhz={
                k: self._mhz(row, i) for k, i in self.distortion.items() if row.number(i, blank=0.0)
            },
            quadrupole=self._quadrupole(row),
            source=f"Constants in {row.table.path.name}",
        )

    def with_uncertainty(self, candidate: Candidate, row: Row) -> Candidate:
        column = self.columns["relative_uncertainty"]
        match row.text(column).lower():
            case "measured":
                return marked(candidate, "measured")
            case "computed":
                return marked(candidate, "computed")
        return replace(candidate, relative_uncertainty=_share(row, column))

    def _quadrupole(self, row: Row) -> Quadrupole | None:
        chi = {k: row.number(i, blank=0.0) * self.mhz_per_unit[i] for k, i in self.coupling.items()}
        if not any(chi.values()):
            return None
        aa = chi["aa"]
        if "bb" in chi or "cc" in chi:  # The three sum to zero.
            difference = 2 * chi["bb"] + aa if "bb" in chi else -2 * chi["cc"] - aa
        else:
            difference = chi.get("bbcc", 0.0)
        spin = row.text(row.table.column("(nuclear)?spin"))
        if not spin and max(abs(aa), abs(difference)) > _NITROGEN_MHZ:
            raise InputError("this coupling is not nitrogen's. Add a column 'spin', as in 3/2.")
        halves = 2 if spin.endswith("/2") else 1
        value = parse_number(spin.removesuffix("/2") or "1", row.table.mark)
        return Quadrupole(aa, difference, value / halves)

    def _mhz(self, row: Row, column: int | None) -> float:
        return row.number(column) * self.mhz_per_unit[column]


def _distortion_columns(table: Table) -> dict[str, int]:
    """One that is headed in another notation must not pass for a column of no interest."""
    columns = {}
    for column, heading in enumerate(table.headings):
        if heading.name in (*WATSON_A, *WATSON_S) and heading.unit in MHZ_PER_UNIT:
            columns[heading.name] = column
        elif heading.matches("(delta|del|d)(j|jk|kj|k|n|nk)|d[12]") or (
            heading.name == "D" or (heading.matches("d[0e]?") and "hz" in heading.unit)
        ):
            raise InputError(
                f"the heading {quote(heading.text)} is unclear. Use {', '.join(WATSON_A)} or "
                f"{', '.join(WATSON_S)}, in this letter case and with a unit, as in DJ_khz."
            )
    return columns


def _coupling_columns(table: Table) -> dict[str, int]:
    """By their axes. Left out, a nucleus's splittings would count against the right molecule."""
    columns = {}
    for column, heading in enumerate(table.headings):
        if heading.matches(r"\d*(chi|x)(aa|bb|cc).*|eqq.*"):
            axes = re.sub("chi|x|minus", "", heading.name.lower()).replace("eqq", "aa")
            if axes not in ("aa", "bb", "cc", "bbcc") or axes in columns:
                raise InputError(f"the heading {quote(heading.text)} is unclear. {_COUPLING}")
            columns[axes] = column
    if columns and "aa" not in columns:
        raise InputError(f"the table has no column chi_aa. {_COUPLING}")
    return columns


def _share(row: Row, column: int | None) -> float:
    if (cell := row.text(column)).endswith("%"):
        return parse_number(cell[:-1].strip(), row.table.mark) / 100
    unit = row.table.heading(column).unit
    if unit not in ("", "%"):
        raise InputError("give the uncertainty as a share of each constant, such as 0.01.")
    return row.number(column) / (100 if unit else 1)
