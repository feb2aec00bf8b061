import shutil

import numpy as np
import pytest

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats import read_candidates
from chirpwise.backend.spectroscopy.rotor import Rotor

EVERYWHERE = (0, 1e9)
KELVIN_PER_MHZ = 4.799243e-5
TOUCHING = """\
   10000.1234  0.0020 -6.5000 3    1.0000  3 -99001 303 1 0 1       0 0 0
  200000.5000999.9999-11.2500 3 1234.5678D05  99001 303A51095      A41094
 1300000.2500  0.5000  0.7500 3   -0.0000 11  99001 303 5b3-2       4a0-1
"""


def ladder(temperature_k, b_mhz=6000.0, tag=60001):
    """A linear rotor's cards, and its log intensities, from the textbook formula with μ = 1 D."""
    j = np.arange(1, 13)
    frequency, lower_k = 2 * b_mhz * j, b_mhz * j * (j - 1) * KELVIN_PER_MHZ
    upper_k = lower_k + frequency * KELVIN_PER_MHZ
    levels = np.arange(400)
    weights = np.exp(-b_mhz * levels * (levels + 1) * KELVIN_PER_MHZ / temperature_k)
    fuller = np.exp(-lower_k / temperature_k) - np.exp(-upper_k / temperature_k)
    log = np.log10(4.16231e-5 * frequency * j * fuller / ((2 * levels + 1) @ weights))
    cards = [
        f"{f:13.4f}  0.0010{i:8.4f} 2{e / 1.438777:10.4f}{2 * n + 1:3d}"
        f"{tag:7d} 101{n:2d}{n - 1:12d}"
        for f, i, e, n in zip(frequency, log, lower_k, j, strict=True)
    ]
    return cards, log


def only_lines(path, temperature_k=300):
    (candidate,) = read_candidates(path)
    return candidate.lines(EVERYWHERE, temperature_k)


def test_touching_fields_and_letter_codes(write):
    (candidate,) = read_candidates(write("my molecule.cat", TOUCHING))
    lines = candidate.catalog.lines
    assert candidate.name == "my molecule"
    assert lines.frequency_mhz.tolist() == [10000.1234, 200000.5, 1300000.25]
    assert lines.uncertainty_mhz.tolist() == [0.002, 999.9999, 0.5]
    assert np.log10(lines.intensity) == pytest.approx([-6.5, -11.25, 0.75])
    assert lines.lower_energy_k == pytest.approx([1.438777, 1234.5678 * 1.438777, 0])
    assert lines.quanta[1:].tolist() == [[105, 10, 95, 104, 10, 94], [5, -23, -2, 4, -10, -1]]


@pytest.mark.parametrize(
    "text",
    [
        TOUCHING.replace("\n", "\r\n\r\n"),
        "My catalog\n\n" + TOUCHING + "# end",
        "\n".join(line.strip() for line in TOUCHING.split("\n")),
        f"<html><body>\n<h1>Results</h1><PRE>\n{TOUCHING}</PRE></body></html>",
    ],
)
@pytest.mark.parametrize("name", ["b.CAT", "b.txt"])
def test_a_catalog_as_people_save_it(write, text, name):
    clean, saved = only_lines(write("a.cat", TOUCHING)), only_lines(write(name, text))
    assert all(np.array_equal(a, saved.arrays()[key]) for key, a in clean.arrays().items())


@pytest.mark.parametrize("row", range(3))
@pytest.mark.parametrize(
    "damage",
    [
        lambda line: line[:5] + "x" + line[6:],
        lambda line: line[:24] + "," + line[25:],
        lambda line: line[:50],
        lambda line: line[:62],
        lambda line: line[:55] + "?" + line[56:],
    ],
)
def test_a_damaged_line_is_reported_by_number(write, row, damage):
    lines = TOUCHING.split("\n")
    lines[row] = damage(lines[row])
    with pytest.raises(InputError, match=rf"a\.cat, line {row + 1}: .* fixed columns"):
        read_candidates(write("a.cat", "\n".join(lines)))


def test_a_stray_line_among_the_cards_is_not_dropped(write):
    with pytest.raises(InputError, match="line 4: 'Search stopped"):
        read_candidates(write("a.cat", TOUCHING + "Search stopped at 2000 lines\n"))


def test_wavenumbers_half_integers_and_unstated_errors(write):
    card = "       2.0000 -0.0001 -5.0000 2    0.0000  4  17001 112 1 2         0 1\n"
    lines = only_lines(write("a.cat", card))
    assert lines.frequency_mhz == pytest.approx([59958.4916])
    assert lines.label(0) == "1 3/2 ← 0 1/2"
    assert only_lines(write("b.cat", TOUCHING.split("\n")[1])).uncertainty_mhz.tolist() == [0]


def test_a_search_gives_each_species_and_covers_only_its_range(write):
    first, second = ladder(300)[0][2:5], ladder(300, 7000.0, 61002)[0][2:5]
    text = "\n".join([" " * 12 + "60001  XCS", *first, " " * 12 + "61002  XCS-13", *second])
    found = read_candidates(write("search.data", text))
    assert [(c.name, len(c.catalog.lines)) for c in found] == [("XCS", 3), ("XCS-13", 3)]
    assert found[0].coverage_mhz == (36_000, 70_000)


@pytest.mark.parametrize("temperature_k", [2, 10, 75, 300])
def test_a_catalogs_temperature_is_found_from_its_intensities(write, temperature_k):
    (candidate,) = read_candidates(write("a.cat", "\n".join(ladder(temperature_k)[0])))
    assert candidate.catalog.temperature_k == pytest.approx(temperature_k, rel=0.01)


@pytest.mark.parametrize("temperature_k", [1.5, 10, 300])
@pytest.mark.parametrize("dipole_debye", [(0, 1, 0), (0, 0, 1), (0, 2, 0.3), (1, 2, 0.3)])
@pytest.mark.parametrize("band_mhz", [(0, 26_000), (2_000, 8_000), (18_000, 26_000)])
def test_so_is_that_of_a_top_in_any_band(write, temperature_k, dipole_debye, band_mhz):
    rotor = Rotor(5200, 1900, 1400, dipole_debye, spin_weights=(5, 3, 3, 5))
    lines = rotor.transitions(band_mhz, temperature_k, weakest=1e-4, j_limit=15).lines
    cards = [
        f"{f:13.4f}  0.0010{np.log10(i):8.4f} 3{e / 1.438777:10.4f}{2 * q[0] + 1:3d}  60001 303"
        + "{:2d}{:2d}{:2d}{:8d}{:2d}{:2d}".format(*q)
        for f, i, e, q in zip(
            lines.frequency_mhz, lines.intensity, lines.lower_energy_k, lines.quanta, strict=True
        )
    ]
    (candidate,) = read_candidates(write("a.cat", "\n".join(cards)))
    assert candidate.catalog.temperature_k == pytest.approx(temperature_k, rel=0.03)
    assert "assumed" not in candidate.source


def test_a_searchs_temperature_holds_for_a_species_with_one_line(write):
    rows = []
    for tag, b_mhz, count in ((60001, 6000.0, 4), (61002, 7000.0, 4), (62003, 8000.0, 1)):
        rows += [f"{tag:17d}  X{tag}", *ladder(9.375, b_mhz, tag)[0][:count]]
    found = read_candidates(write("search.data", "\n".join(rows)))
    assert [c.catalog.temperature_k for c in found] == pytest.approx([9.375] * 3, rel=0.01)


def test_two_lines_of_a_linear_molecule_show_a_jet(write):
    (candidate,) = read_candidates(write("a.cat", "\n".join(ladder(2)[0][:2])))
    assert candidate.catalog.temperature_k == pytest.approx(2, rel=0.01)


def test_a_temperature_that_nothing_shows_is_called_assumed(write):
    (candidate,) = read_candidates(write("a.cat", TOUCHING))
    assert candidate.source.endswith("assumed at 300 K")


def test_spcats_own_files_give_the_temperature_and_are_no_candidates(write, tmp_path):
    write("a.cat", TOUCHING)
    write("a.int", "title\n0, 99001, 25.1, 0, 40, -9, -9, 100, 4.5 / jet\n 1 1.0\n")
    write("a.out", "SPCAT's log")
    assert [c.catalog.temperature_k for c in read_candidates(tmp_path)] == [4.5]


def test_einstein_coefficients_on_a_cdms_page_become_intensities(write):
    cards, expected = ladder(300)
    page = ["<html><body><pre>"]
    for j, card in enumerate(cards, 1):
        log_a = np.log10(1.16395e-20 * float(card[:13]) ** 3 * j / (2 * j + 1))
        page.append(f"{card[:13]}{0.001:11}{log_a:11.4f}{card[29:]:<58}XCS, v=0")
    lines = only_lines(write("page.html", "\n".join(page) + "\n</pre></body></html>"))
    assert np.log10(lines.intensity) == pytest.approx(expected, abs=1e-3)


def test_a_page_without_lines_is_refused_by_name(write):
    with pytest.raises(InputError, match=r"frames\.html: there is no line"):
        read_candidates(write("frames.html", "<html><frameset></frameset></html>"))


def test_every_published_library_line_matches_its_columns(shared_data):
    folder = shared_data / "catalogs" / "library"
    found = {candidate.name: candidate.catalog for candidate in read_candidates(folder)}
    assert len(found) == 22
    for path in folder.iterdir():
        cards = sorted(path.read_text().splitlines(), key=lambda card: float(card[:13]))
        lines = found[path.stem].lines
        assert found[path.stem].temperature_k == 300
        assert lines.frequency_mhz.tolist() == [float(card[:13]) for card in cards]
        assert np.allclose(np.log10(lines.intensity), [float(card[21:29]) for card in cards])


def test_every_odd_download_is_read_or_refused_by_name(shared_data):
    folder = shared_data / "catalogs" / "odd"
    with pytest.raises(InputError, match=r"post_response\.html") as refusal:
        read_candidates(folder)
    assert "\n" not in str(refusal.value)
    several = read_candidates(folder / "multi.data")
    assert [c.name for c in several] == ["H2O", "HDO", "H2O-17", "H2O-18", "HDO-18"]
    assert sum(len(c.catalog.lines) for c in several) == 208
    jpl, cdms = (only_lines(folder / name) for name in ("CO.data", "028503 CO, v=0.data"))
    assert cdms.intensity == pytest.approx(jpl.intensity, rel=0.002)


def test_spcats_temperatures_are_found_without_its_int_files(shared_data, tmp_path):
    for path in (shared_data / "spcat").glob("*.cat"):
        (stated,), (alone,) = read_candidates(path), read_candidates(shutil.copy(path, tmp_path))
        assert alone.catalog.temperature_k == pytest.approx(stated.catalog.temperature_k, rel=0.1)
