import re
from pathlib import Path

import pytest

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats import constants, files, pickett, read_candidates, spectra, table
from chirpwise.backend.inference import identifier, stack
from chirpwise.backend.paper import training
from chirpwise.backend.setup import section
from chirpwise.backend.setup.profile import checks
from chirpwise.backend.spectroscopy import lines, prediction

HEADING = "name,b_mhz,mu_a,relative_uncertainty\n"


def rotors(count):
    return HEADING + "".join(f"rotor {n},{6000 + n}.5,1,0\n" for n in range(count))


def test_the_manual_states_the_limits_that_hold():
    page = (Path(__file__).parents[3] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\|[^|]+\| ([\d,]+)( MB)? \|", page, re.MULTILINE)
    assert [int(number.replace(",", "")) * (10**6 if mb else 1) for number, mb in stated] == [
        *(files.MAX_FILE_BYTES, section.MAX_FILE_BYTES, files.MAX_FILES, spectra.MAX_POINTS),
        *(lines.MAX_LINES, pickett.MAX_SPECIES, constants.MAX_ROWS, files.MAX_LINE_LENGTH),
        *(table.MAX_TITLE_LINES, identifier.MOST_CANDIDATES, stack.MOST_LINEWIDTHS),
        *(checks.MOST_RECORD_POINTS, checks.MOST_WAVEFORM_POINTS),
        *(training.MOST_CANDIDATES, training.MOST_BINS),
        *(prediction.MAX_J, prediction.MAX_LINEAR_J, prediction.MAX_PREDICTED),
    ]


def test_reading_stops_at_one_candidate_too_many(write, tmp_path):
    """The damage beyond that candidate is never reached."""
    assert len(read_candidates(write("a.csv", rotors(5)), most=5)) == 5
    write("b.csv", rotors(6) + "damaged,x,1,0\n")
    write("c.csv", "damaged")
    for path in (tmp_path / "b.csv", tmp_path):
        with pytest.raises(InputError, match="more candidates than the limit of 5"):
            read_candidates(path, most=5)


def test_a_spreadsheets_empty_rows_do_not_count(write, monkeypatch):
    monkeypatch.setattr(constants, "MAX_ROWS", 5)
    assert len(read_candidates(write("a.csv", rotors(5) + ",,,\n" * 50))) == 5
    with pytest.raises(InputError, match="limit of 5 rows"):
        read_candidates(write("a.csv", rotors(6)))
