import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.tops import BAND_MHZ, TEMPERATURE_K, random_tops
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.accuracy import ModelError
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.backend.spectroscopy.lookalikes import PROPENE, propene_and_lookalikes
from chirpwise.backend.spectroscopy.rotor import Quadrupole
from chirpwise.backend.spectroscopy.units import KELVIN_PER_WAVENUMBER

TOP = {"a_mhz": 9_000, "b_mhz": 4_000, "c_mhz": 3_000, "dipole_debye": (1, 0.5, 0)}


def catalog(lower_wavenumbers, **options):
    lower_k = np.array(lower_wavenumbers) * KELVIN_PER_WAVENUMBER
    lines = Lines.of([10_000, 20_000], [1e-5, 1e-4], 0.01, lower_k)
    return Candidate.from_catalog("catalog", lines, **options)


def test_plain_lines_are_sorted_and_used_as_given():
    frequency = np.array([30.0, 10.0, 20.0])
    candidate = Candidate.from_lines("plain", frequency, [3, 1, 2])
    frequency[:] = 0
    for temperature_k in (2, 300):
        lines = candidate.lines((10, 20), temperature_k)
        assert (lines.frequency_mhz.tolist(), lines.intensity.tolist()) == ([10, 20], [1, 2])
    assert lines.label(0) == ""
    with pytest.raises(ValueError, match="read-only"):
        lines.intensity[0] = 5


@pytest.mark.parametrize(("freedom", "partition"), [(3, 30**1.5), (2, 30)])
def test_a_catalog_rescales_as_by_hand(freedom, partition):
    """10 cm⁻¹ is 14.388 K, and a 20 GHz photon is 0.95985 K."""
    boltzmann = math.exp(-14.388 / 10 + 14.388 / 300)
    emission = (1 - math.exp(-0.95985 / 10)) / (1 - math.exp(-0.95985 / 300))
    lines = catalog([0, 10], degrees_of_freedom=freedom).lines((15_000, 25_000), 10)
    assert lines.intensity == pytest.approx([1e-4 * partition * boltzmann * emission], rel=1e-4)


def test_an_excited_vibration_stays_full_in_a_jet():
    ground, excited = (catalog([e, e + 1]).lines((0, 1e5), 1).intensity for e in (0, 2_000))
    np.testing.assert_allclose(excited, ground)
    assert catalog([0, 5_000]).lines((0, 1e5), 1).intensity[1] == 0


def test_a_catalog_covers_only_up_to_its_last_line():
    assert catalog([0, 1]).coverage_mhz == (0, 20_000)
    assert len(catalog([0, 1]).lines(BAND_MHZ, 2)) == 0
    assert Candidate.from_constants("top", **TOP).coverage_mhz[1] == math.inf


def test_line_uncertainty_is_the_scatter_that_uncertain_constants_cause():
    candidate = Candidate.from_constants("top", **TOP, relative_uncertainty=0.003)
    lines = candidate.lines((10_000, 30_000), 2)
    draws = candidate.rotor.constants_mhz * np.random.default_rng(0).normal(1, 0.003, (300, 8))
    moved = [candidate.rotor.with_constants(draw).predict(lines.quanta)[0] for draw in draws]
    np.testing.assert_allclose(np.std(moved, axis=0), lines.uncertainty_mhz, rtol=0.2)
    assert not Candidate.from_constants("top", **TOP).lines((0, 1e5), 2).uncertainty_mhz.any()


@pytest.mark.parametrize(
    "candidate",
    [
        Candidate.from_lines('=a "name", ü\n', [0.1 + 0.2, 1e4 / 3], [1e-300, 2]),
        Candidate.from_catalog(
            "halves", Lines.of([5e3], [1e-4], 0.1, 3, [[2, 3, 1, 2]], [1]), 10, source="a source"
        ),
        Candidate.from_constants("linear", b_mhz=np.float32(5e3), dipole_debye=np.eye(3)[0]),
        Candidate(
            "everything",
            replace(
                PROPENE,
                distortion_mhz={"DJ": 1e-3 / 3, "d2": -1e-5},
                quadrupole=Quadrupole(-70, 5, 1.5),
                spin_weights=(1, 1, 3, 3),
            ),
            relative_uncertainty=0.002,
            model_error=ModelError(0.1, 0.2, 1e-6),
        ),
    ],
    ids=["lines", "catalog", "linear", "top"],
)
def test_json_round_trips_exactly(candidate):
    again = Candidate.from_json(candidate.to_json())
    for field in ("name", "source", "rotor", "coverage_mhz", "relative_uncertainty"):
        assert getattr(again, field) == getattr(candidate, field)
    before, after = (each.lines((0, 40_000), 5) for each in (candidate, again))
    np.testing.assert_equal(after.arrays(), before.arrays())
    assert after.label(0) == before.label(0)


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"name": "x", "rotor": {"b_mhz": "y"}}', "[" * 9_999], ids=range(5)
)
def test_damaged_json_is_refused(text):
    with pytest.raises(InputError, match="not a saved candidate"):
        Candidate.from_json(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a_mhz": 3_500}, "A ≥ B ≥ C"),
        ({"c_mhz": -1}, "C must be positive"),
        ({"b_mhz": math.nan}, "B must be a finite number"),
        ({"c_mhz": None}, "C must be a finite number"),
        ({"a_mhz": None, "dipole_debye": (1, 0, 0)}, "no linear rotor"),
        ({"a_mhz": None, "c_mhz": None}, "along a"),
        ({"dipole_debye": 1.5}, "three components"),
        ({"dipole_debye": (1, (2, 3), 0)}, "finite number"),
        ({"distortion_mhz": {"Dj": 1}}, "Unknown distortion constant Dj"),
        ({"distortion_mhz": {"DeltaJ": 1e-3, "d1": 1e-4}}, "mix Watson A and S"),
        ({"relative_uncertainty": 1}, "1% as 0.01"),
        ({"relative_uncertainty": -0.01}, "from 0 to"),
    ],
)
def test_bad_constants_are_refused_by_name(change, message):
    with pytest.raises(InputError, match=f"^mine: .*{message}"):
        Candidate.from_constants("mine", **TOP | change)


@pytest.mark.parametrize(
    ("frequency", "intensity", "message"),
    [
        ([], [], "no lines"),
        ([1, 2], [1], "one intensity for each"),
        ([1, math.nan], [1, 1], "Line 2 has the frequency nan"),
        ([1, 0], [1, 1], "Line 2 has a frequency of 0"),
        ([1, 2], [-4.5, -3], "Line 1 has the intensity -4.5"),
        (["x"], [1], "must be a number"),
        ([[1, 2], [3]], [1, 1], "must be a number"),
        ([[1, 2], [3, 4]], [1, 1], "flat list"),
        (np.ones(2_000_001), 1, "over the limit"),
    ],
)
def test_bad_lines_are_refused_by_name(frequency, intensity, message):
    with pytest.raises(InputError, match=f"^mine.*{message}"):
        Candidate.from_lines("mine", frequency, intensity)


@pytest.mark.parametrize(("band", "kelvin"), [((2, 1), 2), ((0, math.nan), 2), ((1, 2), 0)])
def test_bad_conditions_are_refused(band, kelvin):
    with pytest.raises(InputError, match="must"):
        catalog([0, 1]).lines(band, kelvin)


def test_a_molecule_without_a_dipole_has_no_lines():
    nonpolar = Candidate.from_constants("flat", **TOP | {"dipole_debye": (0, 0, 0)})
    assert len(nonpolar.lines(BAND_MHZ, 30)) == 0


def test_lookalikes_are_seeded_and_exact_only_in_simulation():
    few, many = (propene_and_lookalikes(count, 3, simulated=True) for count in (9, 99))
    assert (few[0].name, few[0].rotor, len(few)) == ("propene", PROPENE, 10)
    assert [each.rotor for each in few] == [each.rotor for each in many[:10]]
    assert len({each.name for each in many}) == 100
    shifts = np.array([each.rotor.constants_mhz - PROPENE.constants_mhz for each in many])
    assert 95 < np.abs(shifts).max() <= 100
    assert few[1].rotor != propene_and_lookalikes(seed=4, simulated=True)[1].rotor
    assert {each.relative_uncertainty for each in few} == {0}
    assert {each.relative_uncertainty for each in propene_and_lookalikes(simulated=False)} == {0.01}


def test_random_tops_have_lines_in_their_band():
    tops = random_tops(20, np.random.default_rng(0))
    assert min(len(top.lines(BAND_MHZ, TEMPERATURE_K)) for top in tops) > 10


@pytest.mark.parametrize("band_mhz", [(65_000, 85_000), (300_000, 330_000)])
def test_a_heavy_tops_strong_lines_are_the_strongest_of_all_its_lines(band_mhz):
    """The higher band's R branches lie beyond the first range of J that is solved."""
    top = Candidate.from_constants("heavy", 3_100, 1_150, 900, (1, 0.7, 0.4))
    every, strong = top.lines(band_mhz, 150), top.strong_lines(band_mhz, 150)
    assert len(every) > 2 * len(strong) == 12_000
    np.testing.assert_allclose(
        np.sort(strong.intensity), np.sort(every.intensity)[-len(strong) :], rtol=1e-3
    )


def test_a_vague_tops_weak_lines_count_as_strong_because_only_they_may_be_usable():
    top = replace(Candidate.from_constants("top", **TOP), model_error=ModelError(quartic=1))
    intensity = top.strong_lines(BAND_MHZ, 30).intensity
    assert intensity.min() < 1e-6 * intensity.max()


def test_a_candidate_read_back_shares_its_lines_and_a_changed_one_does_not():
    top = Candidate.from_constants("top", **TOP)
    lines = top.lines(BAND_MHZ, 5)
    assert Candidate.from_json(top.to_json()).lines(BAND_MHZ, 5) is lines
    distorted = Candidate.from_constants("top", **TOP, distortion_mhz={"DeltaJ": 0.01})
    assert not np.array_equal(distorted.lines(BAND_MHZ, 5).frequency_mhz, lines.frequency_mhz)
    assert replace(top, relative_uncertainty=0.01).lines(BAND_MHZ, 5).uncertainty_mhz.all()
