"""Tables with a row for each line: a frequency, an intensity, and perhaps a name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats.constants import NAME
from chirpwise.backend.formats.files import blame, quote, tidy_name
from chirpwise.backend.formats.headings import FREQUENCY, MHZ_PER_UNIT, to_mhz
from chirpwise.backend.formats.spectra import two_columns
from chirpwise.backend.formats.table import Row, Table
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import MAX_LINES

_EVEN_ROWS = 200
_LOGARITHM = r"(log|lg)(10)?(int|intensity|i)"
INTENSITY = (
    rf"(rel|relative)?(int|intensity|i|strength|height|amplitude|amp|signal|snr|sn)|{_LOGARITHM}"
)
_UNCERTAINTY = r"(freq|frequency)?(unc|uncertainty|err|error|sigma)"
_ADVICE = (
    "Head the columns of a list of lines 'Frequency (MHz)' and 'Intensity'. A table of constants "
    "needs a row for each molecule, under name, a_mhz, b_mhz and so on, with commas or tabs "
    "between the columns if a name holds a space."
)


def read_line_list(table: Table) -> Iterator[Candidate]:
    """A candidate for each name, or one that is named by the file's stem."""
    across, up = two_columns(table, INTENSITY)
    headed = table.heading(across).matches(FREQUENCY) or table.heading(across).unit in MHZ_PER_UNIT
    if table.width > 2 and not (headed and table.heading(up).matches(INTENSITY)):
        raise InputError(f"it is unclear what the {table.width} columns hold. {_ADVICE}")
    if _is_spectrum(table, across):
        raise InputError("this is a recorded spectrum, not a list of lines. Open it as a spectrum.")
    named, spread = table.column(NAME), table.column(_UNCERTAINTY)
    if up in (spread, named):
        raise InputError("the table of lines has no column headed 'intensity'.")
    height = table.heading(up)
    decibels = height.unit.startswith("db")
    logarithmic = decibels or height.matches(_LOGARITHM) or "log" in height.text.lower()
    members: dict[str, list[int]] = defaultdict(list)
    names: dict[str, str] = {}
    spellings: dict[str, str] = {}
    values: list[tuple[float, float, float]] = []
    for row in table.rows(MAX_LINES):
        frequency, intensity = row.number(across), row.number(up)
        if not 0 < frequency < 1e15:
            raise row.fault(f"{frequency:g} is not a line's frequency.")
        if decibels:
            intensity /= 20
        if (intensity > 30) if logarithmic else (intensity < 0):
            raise row.fault(
                f"the intensity {intensity:g} is out of range. Head the column 'log intensity' "
                "for logarithms, and 'intensity' for plain values."
            )
        if (cell := row.text(named)) not in names:
            names[cell] = _name(row, named, spellings)
        members[names[cell]].append(len(values))
        values.append(
            (frequency, 10**intensity if logarithmic else intensity, row.number(spread, 0))
        )
    frequencies, intensities, spreads = np.reshape(values, (-1, 3)).T
    unit = table.frequency_unit(across)
    if not unit and frequencies.max() <= 1000 and not (frequencies % 1).any():
        raise InputError(f"{table.describe(across)} holds no frequencies. {_ADVICE}")
    frequency_mhz = to_mhz(frequencies, unit)
    spreads *= MHZ_PER_UNIT.get(table.heading(spread).unit, frequency_mhz[0] / frequencies[0])
    source = f"Lines in {table.path.name}"
    for name, own in members.items():
        yield Candidate.from_lines(
            name, frequency_mhz[own], intensities[own], uncertainty_mhz=spreads[own], source=source
        )


def _name(row: Row, column: int | None, spellings: dict[str, str]) -> str:
    """Two spellings of a name may be a slip, or CO and Co, so neither reading is safe."""
    with blame(row.table.path, row.line):
        name = tidy_name(row.table.path.stem if column is None else row.text(column))
    if not name:
        raise row.fault("the name is missing. Repeat it on each of the candidate's lines.")
    first = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
    if first != name:
        raise row.fault(
            f"{quote(name)} is nearly {quote(first)}. Spell them alike, or plainly apart."
        )
    return name


def _is_spectrum(table: Table, column: int) -> bool:
    """Evenly spaced points, closer than the lines of any rotor."""
    rows = list(islice(table.rows(MAX_LINES), _EVEN_ROWS))
    if len(rows) < _EVEN_ROWS:
        return False
    frequency = np.array([row.number(column) for row in rows])
    steps = np.abs(np.diff(np.clip(frequency, 0, 1e15)))
    usual = np.median(steps)
    return bool(
        usual < frequency.max() / 2000 and np.mean(np.abs(steps - usual) < usual / 10) > 0.9
    )
