"""Candidates with computed constants."""

from dataclasses import replace

import numpy as np
import pytest

from chirpwise.backend import Candidate, Identifier, Request
from chirpwise.backend.inference.fitting import fit, fitted_candidate
from chirpwise.backend.inference.linearised import prior_root
from chirpwise.backend.spectroscopy.rotor import Quadrupole

BAND, KELVIN = (65_000.0, 75_000.0), 20
TRUE = {"a_mhz": 14_021.3, "b_mhz": 3_433.7, "c_mhz": 3_038.2}
DISTORTION = {"DeltaJ": 9e-4, "DeltaJK": -6e-3, "DeltaK": 0.07, "deltaJ": 2e-4, "deltaK": 3e-3}
TRUTH = Candidate.from_constants("truth", *TRUE.values(), (1.0, 1.2, 0), DISTORTION)


def computed(name, factors, uncertainty=0.003):
    constants = np.array(list(TRUE.values())) * factors
    return Candidate.from_constants(name, *constants, (1.1, 1.0, 0), None, uncertainty)


RIGHT, WRONG = computed("right", (1.003, 0.998, 1.002)), computed("wrong", (0.8, 1.2, 1.15))


def engine_for(*candidates, **options):
    return Identifier(candidates, BAND, temperature_k=KELVIN, max_shots=3_000_000, **options)


def test_it_finds_and_fits_the_molecule(bench):
    engine = engine_for(WRONG, RIGHT, Candidate.from_lines("list", [66e3, 67e3], [1, 1]))
    source = bench().fill(TRUTH, 0.3, BAND, KELVIN)
    result = source.run(engine)
    assert (result.verdict, result.names) == ("identified", ("right",))
    fitted = result.fitted["right"]
    for key, true_mhz in TRUE.items():
        error_mhz = fitted[key.replace("_mhz", "_error_mhz")]
        assert abs(fitted[key] - true_mhz) < 3 * error_mhz
    assert fitted["b_error_mhz"] < 1
    found = [line for line in engine.evidence("right") if line.status == "found"]
    true_lines = TRUTH.lines(BAND, KELVIN)
    true_mhz = dict(zip(map(tuple, true_lines.quanta), true_lines.frequency_mhz, strict=True))
    assert len(found) == fitted["lines"] >= 5
    assert [line.observed_mhz for line in found] == pytest.approx(
        [true_mhz[line.quanta] for line in found], abs=0.6
    )


def test_a_saved_fit_is_accurate_unless_a_constant_is_loose(bench):
    fitted = (
        bench().fill(TRUTH, 3, BAND, KELVIN).sweep(engine_for(RIGHT), 100, BAND).fitted["right"]
    )
    saved = fitted_candidate(RIGHT, fitted)
    assert saved.relative_uncertainty == 0
    result = bench().fill(TRUTH, 0.3, BAND, KELVIN).run(engine_for(saved))
    assert (result.names, result.shots < 5_000) == (("right",), True)
    loose = fitted_candidate(RIGHT, fitted | {"a_error_mhz": 14.0})
    assert loose.relative_uncertainty == pytest.approx(1e-3, rel=0.01)


def test_another_molecule_is_not_fitted(bench):
    result = bench().fill(TRUTH, 3, BAND, KELVIN).sweep(engine_for(WRONG), 100, BAND)
    assert (result.names, result.fitted) == ((), {})


@pytest.mark.parametrize("mixture", [False, True])
def test_two_that_fit_the_same_lines_are_one_molecule(bench, mixture):
    engine = engine_for(computed("further", (0.995, 1.004, 0.997)), RIGHT, mixture=mixture)
    bench().fill(TRUTH, 3, BAND, KELVIN).sweep(engine, 100, BAND)
    engine.set_budget(engine.result.shots)
    result = engine.result
    assert (result.verdict, result.also_present) == ("indistinguishable", ())
    assert result.probabilities["right"] > result.probabilities["further"] > 0.01
    assert "either right (" in result.summary


def test_a_line_split_by_an_unknown_coupling_still_counts():
    band, constants = (8_000.0, 18_000.0), np.array([5_655.3, 1_546.9, 1_214.4])
    rigid = Candidate.from_constants("nitrile", *constants * 1.002, (4.5, 0, 0), None, 0.003)
    rotor = Candidate.from_constants("truth", *constants, (4.5, 0, 0)).rotor
    truth = Candidate.from_rotor("truth", replace(rotor, quadrupole=Quadrupole(-4.24, 0.34)))
    lines, frequency = truth.lines(band, 2), np.arange(*band, 0.02)
    signal = np.zeros(frequency.size)
    np.add.at(signal, frequency.searchsorted(lines.frequency_mhz), lines.intensity)
    signal = np.convolve(60 * signal / signal.max(), [0.2, 0.7, 1, 0.7, 0.2], "same")
    noise = np.random.default_rng(0).normal(size=(frequency.size, 2)) @ [1, 1j]
    engine = Identifier([rigid], band, 10_000, 0.04, temperature_k=2, max_shots=1)
    engine.tell(Request(*band, 1), frequency, np.abs(signal + noise))
    assert engine.result.names == ("nitrile",)
    assert engine.result.fitted["nitrile"]["b_mhz"] == pytest.approx(constants[1], abs=0.5)


def test_rigid_constants_given_as_exact_still_find_the_real_molecule(bench):
    rigid = [computed("rigid", (1, 1, 1), 0), computed("decoy", (1.01, 0.995, 1.004), 0)]
    engine = Identifier(rigid, BAND, temperature_k=300, max_shots=10_000)
    result = bench().fill(TRUTH, 3, BAND, 300).sweep(engine, 100, BAND)
    assert result.names == ("rigid",)
    assert result.fitted["rigid"]["delta_j_mhz"] == pytest.approx(DISTORTION["DeltaJ"], rel=0.2)


def test_a_ladder_that_collapses_into_one_peak_is_not_excluded(bench):
    top = (158_000, 8_545.0, 8_545.0), (0.8, 0, 0)
    vague = Candidate.from_constants("top", *top[0], top[1], None, 2e-4)
    source = bench().fill(Candidate.from_constants("truth", *top[0], top[1]), 0.05, BAND)
    other = Candidate.from_lines("other", [66e3, 67e3], [1, 1])
    result = source.run(Identifier([vague, other], BAND, max_shots=3_000_000))
    assert result.verdict != "none" or result.untested == ("top",)


def test_one_series_of_lines_is_not_enough(bench):
    """A Q branch fixes only A less the mean of B and C, and other molecules have one like it."""
    constants, dipole = (9_156.0, 2_908.0, 2_669.0), (0, 1, 0)
    truth = Candidate.from_constants("truth", *constants, dipole)
    engine = engine_for(Candidate.from_constants("top", *constants, dipole, None, 0.003))
    source, head_mhz = bench().fill(truth, 1, BAND, KELVIN), 5.5 * 2 * (9_156 - 2_788.5)
    request = Request(head_mhz - 150, head_mhz + 150, 10_000)
    engine.tell(request, *source.measure(request))
    assert len(engine.peaks()) >= 6
    assert engine.result.names == ()
    assert source.run(engine).names == ("top",)


@pytest.mark.parametrize("seed", range(3))
def test_a_molecule_with_the_same_b_plus_c_is_not_named(bench, seed):
    """Its high-K clusters fall where the candidate's do, and only K = 0 and 1 give it away."""
    top = Candidate.from_constants("top", 13_250, 2_530, 2_230, (1, 0, 0), None, 0.01)
    mimic = Candidate.from_constants("mimic", 9_870, 2_511, 2_248, (1, 0, 0))
    for truth, names in ((mimic, ()), (replace(top, relative_uncertainty=0), ("top",))):
        source = bench(seed=seed).fill(truth, 0.15, BAND, KELVIN)
        engine = Identifier([top], BAND, temperature_k=KELVIN, max_shots=600_000)
        assert source.run(engine).names == names


def test_it_finds_the_molecule_with_as_few_places_as_a_long_list_allows(bench, monkeypatch):
    monkeypatch.setattr("chirpwise.backend.inference.aim._PLACES_IN_ALL", 0)
    assert bench().fill(TRUTH, 0.3, BAND, KELVIN).run(engine_for(WRONG, RIGHT)).names == ("right",)


def test_a_fit_to_scattered_lines_keeps_them_and_states_the_scatter():
    lines, root = TRUTH.lines(BAND, KELVIN), prior_root(TRUTH.rotor, 0.003)
    observed_mhz = lines.frequency_mhz + 3 * np.random.default_rng(0).choice([-1, 1], len(lines))
    fields = fit(TRUTH.rotor, root, np.zeros(8), lines.quanta, observed_mhz, 0.1).as_fields()
    assert fields["lines"] == len(lines)
    assert fields["rms_mhz"] == pytest.approx(3, rel=0.2)
    assert abs(fields["b_mhz"] - TRUE["b_mhz"]) < 3 * fields["b_error_mhz"]


@pytest.mark.parametrize("live", [False, True])
def test_a_mixture_of_neighbours_names_both_and_excludes_the_third(bench, live):
    """The weaker one's constants could also reach the stronger one's lines."""
    second = replace(computed("truth", (0.975, 1.012, 1.008)), relative_uncertainty=0)
    near = computed("near", (0.978, 1.01, 1.01), 0.01)
    candidates = [computed("right", (1.003, 0.998, 1.002), 0.01), near, WRONG]
    source = bench().fill(TRUTH, 3, BAND, KELVIN).fill(second, 1, BAND, KELVIN)
    engine = engine_for(*candidates, mixture=True, dynamic_range=10)
    result = source.run(engine) if live else source.sweep(engine, 100, BAND)
    if not live:
        engine.set_budget(result.shots)
        result = engine.result
    assert (result.verdict, set(result.names)) == ("identified", {"right", "near"})
    assert result.fitted["near"]["b_mhz"] == pytest.approx(second.rotor.b_mhz, abs=1)
    assert result.abundances["wrong"].upper_limit > 0


def test_a_rare_isotopologue_is_not_taken_for_a_neighbour(bench):
    heavier = replace(computed("truth", (0.99, 0.985, 0.987)), relative_uncertainty=0)
    candidates = [computed("right", (1, 1, 1), 0.01), computed("near", (0.98, 0.97, 0.975), 0.01)]
    source = bench().fill(TRUTH, 100, BAND, KELVIN).fill(heavier, 2, BAND, KELVIN)
    engine = Identifier(candidates, BAND, temperature_k=KELVIN, max_shots=10_000, mixture=True)
    assert "near" not in source.sweep(engine, 100, BAND).names


def test_a_type_lines_are_enough_where_the_computed_b_type_ones_are_absent(bench):
    band, constants = (8_000.0, 18_000.0), np.array([10_098.0, 1_456.0, 1_329.0])
    truth = Candidate.from_constants("truth", *constants, (2, 0, 0))
    top = Candidate.from_constants("top", *constants * 1.004, (2, 1.3, 0), None, 0.01)
    engine = Identifier([top], band, temperature_k=2, max_shots=10_000, confidence=0.9999)
    assert bench().fill(truth, 8, band, 2).sweep(engine, 100, band).names == ("top",)
