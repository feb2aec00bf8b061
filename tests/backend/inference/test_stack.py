import numpy as np
import pytest

from chirpwise.backend import Request
from chirpwise.backend.inference.stack import Stack
from chirpwise.backend.inference.survey import find_peaks, noise_level, survey
from chirpwise.backend.spectrometer import Spectrum

WINDOW = (65_000.0, 65_100.0)


def look(bench, shots=1, window=WINDOW):
    return Spectrum(*bench.measure(Request(*window, shots)))


def test_unequal_visits_stack_to_the_true_height(bench):
    source, stack = bench(unit=3e-7).add(65_050, 0.1), Stack(WINDOW, 0.5)
    for shots in (100, 10_000, 3_000, 30_000, 30_000):
        stack.add(look(source, shots), shots)
    assert stack.peaks.frequency_mhz == pytest.approx([65_050], abs=0.05)
    assert stack.height(stack.peaks.cell) * stack.unit == pytest.approx([3e-8], rel=0.1)


@pytest.mark.parametrize("dwells", [[1], [1, 1, 1, 1], [1, 3, 9, 27], [5] * 40])
def test_stacked_noise_keeps_its_tail(bench, dwells):
    band = (65_000.0, 75_000.0)
    source, stack = bench(step_mhz=0.5), Stack(band, 0.5)
    for shots in dwells:
        stack.add(look(source, shots, band), shots)
    assert 0.1 < np.mean(stack.z > 3) / np.exp(-4.5) < 1.3


def test_a_narrow_window_borrows_its_noise(bench):
    source, stack = bench(), Stack((65_000.0, 70_000.0), 0.5)
    stack.add(look(source), 1)
    lows = np.arange(65_200.0, 69_900, 50)
    for low in lows:
        stack.add(look(source, window=(low, low + 5)), 1)
    noise = np.exp(-stack.log_gain[stack.cells(lows + 2.5)]) * stack.unit
    assert np.log(noise).std() < 0.07
    assert noise.mean() == pytest.approx(1, abs=0.07)


def test_noise_that_differs_between_windows_is_followed(bench):
    stack = Stack((65_000.0, 70_000.0), 0.5)
    units = np.random.default_rng(0).choice([1.0, 3.0], 50)
    lows = 65_000.0 + 100 * np.arange(50)
    for seed, (low, unit) in enumerate(zip(lows, units, strict=True)):
        stack.add(look(bench(seed=seed, unit=unit), window=(low, low + 100)), 1)
    noise = np.exp(-stack.log_gain[stack.cells(lows + 50)]) * stack.unit
    assert noise == pytest.approx(units, rel=0.15)


@pytest.mark.parametrize("height", [10, 100, 100_000])
def test_wings_and_side_lobes_are_not_peaks(height):
    frequency = np.arange(*WINDOW, 0.05)
    noise = np.random.default_rng(1).normal(size=(frequency.size, 2)) @ [1, 1j]
    for shape in (np.sinc((frequency - 65_040) / 0.56), 1 / (1 + 4j * (frequency - 65_040))):
        peaks = find_peaks(Spectrum(frequency, np.abs(height * shape + noise)), 0.5)
        assert [peak.frequency_mhz for peak in peaks] == pytest.approx([65_040], abs=0.1)
        assert peaks[0].height == pytest.approx(height, rel=0.25)


def jet(split_ppm):
    rng = np.random.default_rng(2)
    frequency, centres = np.arange(10_000, 10_200, 0.005), np.linspace(10_010, 10_190, 8)
    lines = np.unique(np.outer(centres, 1 + split_ppm * np.array([-5e-7, 5e-7])))
    signal = 40 * np.exp(-np.log(4) * ((frequency[:, None] - lines) / 0.015) ** 2).sum(axis=1)
    signal[5_000] += 60
    noise = rng.normal(size=(frequency.size, 2)) @ [1, 1j]
    return Spectrum(frequency, 7 * np.abs(signal + noise)), centres


@pytest.mark.parametrize("split_ppm", [0, 5.5, 11])
def test_a_survey_finds_the_line_width_the_splitting_and_the_noise(split_ppm):
    spectrum, _ = jet(split_ppm)
    found = survey([spectrum])
    assert found.linewidth_mhz == pytest.approx(0.015, rel=0.15)
    assert found.doppler_ppm == pytest.approx(split_ppm, rel=0.05)
    assert noise_level(spectrum) == pytest.approx(7, rel=0.03)


def test_a_doppler_pair_is_one_line_and_a_spur_is_none():
    spectrum, centres = jet(5.5)
    stack = Stack((10_000.0, 10_200.0), 0.015, doppler_ppm=5.5)
    stack.add(spectrum, 1)
    plain = stack.z[stack.peaks.cell] > 8
    assert stack.peaks.frequency_mhz[plain] == pytest.approx(centres, abs=0.004)


def test_a_visit_counts_where_it_is_quiet_although_its_edge_is_noisy():
    """Otherwise the planner would ask again and again for a line that no visit can show."""
    stack = Stack((1_000, 1_400), 0.5)
    stack.floor.set_shape(np.array([1_050.0, 1_150.0]), np.array([1.0, 30.0]))
    stack.note_effort((1_020, 1_120), 10_000)
    line_mhz = np.array([1_050.0])
    promised = np.log(100) - stack.floor.expected(line_mhz)
    assert stack.log_effort(stack.cells(line_mhz)) == pytest.approx(promised)
