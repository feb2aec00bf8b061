from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import next_fast_len

from chirpwise.backend.errors import InputError
from chirpwise.backend.spectrometer import Fid, Measurement, Processing, Request, Spectrum
from chirpwise.backend.spectroscopy.fourier import fast_length, spectrum_of, to_spectrum

TIME_US = np.arange(4000) * 0.001


def tone(frequency_mhz, volts=1.0):
    return volts * np.cos(2 * np.pi * frequency_mhz * TIME_US + 0.7)


def fid_of(volts, sideband="upper", **processing):
    return Fid(volts, 0.001, 70_000, sideband, Processing(**processing))


def peak(spectrum):
    top = spectrum.magnitude.argmax()
    return spectrum.frequency_mhz[top], spectrum.magnitude[top]


@pytest.mark.parametrize(("sideband", "line_mhz"), [("upper", 70_120), ("lower", 69_880)])
def test_a_tone_lands_on_its_side_of_the_oscillator(sideband, line_mhz):
    spectrum = to_spectrum(fid_of(tone(120), sideband))
    assert peak(spectrum)[0] == pytest.approx(line_mhz, abs=1e-6)
    assert (np.diff(spectrum.frequency_mhz) > 0).all()


@given(padding=st.integers(1, 8), beta=st.floats(0, 14), volts=st.floats(1e-6, 10))
def test_the_unit_is_a_steady_tones_amplitude(padding, beta, volts):
    fid = fid_of(tone(125, volts), padding=padding, kaiser_beta=beta)
    assert peak(to_spectrum(fid))[1] == pytest.approx(volts, rel=5e-3)


@pytest.mark.parametrize(("beta", "side_lobe_db"), [(0, -13), (5, -37), (9.5, -70)])
def test_side_lobes_match_the_kaiser_tables(beta, side_lobe_db):
    height = to_spectrum(fid_of(tone(250), kaiser_beta=beta, padding=16)).magnitude
    tops = np.sort(height[1:-1][(height[1:-1] > height[:-2]) & (height[1:-1] > height[2:])])
    assert 20 * np.log10(tops[-2] / tops[-1]) == pytest.approx(side_lobe_db, abs=1)


def test_the_gate_shuts_out_what_lies_before_and_after_it():
    volts = tone(120) + tone(30, 50) * (TIME_US < 1) + tone(60, 50) * (TIME_US >= 3)
    assert peak(to_spectrum(fid_of(volts)))[0] != pytest.approx(70_120)
    gated = to_spectrum(fid_of(volts, gate_start_us=1, gate_end_us=3))
    assert peak(gated) == pytest.approx((70_120, 1))


def test_an_offset_is_removed_and_the_record_is_left_alone():
    volts = (tone(120) + 100).astype(np.float32)
    before = volts.copy()
    assert peak(to_spectrum(fid_of(volts))) == pytest.approx((70_120, 1), rel=1e-5)
    assert (volts == before).all()


@pytest.mark.parametrize("gate", [(5, None), (2, 1), (1, 1.001)])
def test_an_empty_gate_is_refused(gate):
    with pytest.raises(InputError, match="widen the gate"):
        to_spectrum(fid_of(tone(120), gate_start_us=gate[0], gate_end_us=gate[1]))


def test_an_absurd_padding_is_refused():
    with pytest.raises(InputError, match="lower the padding"):
        to_spectrum(fid_of(tone(120), padding=10**6))


@pytest.mark.parametrize(
    "record", [fid_of(tone(120), "lower"), Spectrum(np.arange(69_000.0, 71_000), np.ones(2000))]
)
def test_a_measurement_gives_only_its_window(record):
    spectrum = spectrum_of(Measurement(Request(69_850, 69_900, 1), record, 0, 0))
    assert spectrum.frequency_mhz[[0, -1]] == pytest.approx([69_850, 69_900], abs=0.13)
    assert spectrum.magnitude.shape == spectrum.frequency_mhz.shape


def published_fid(path, sideband):
    first, second = map(float, path.read_text().split("|")[:2])
    columns = np.loadtxt(path, skiprows=1)
    if sideband == "upper":
        return Fid(columns[:, 0], 0.001, first, sideband), (first + 5, first + second)
    return Fid(columns[:, 1], 0.001, first + second, sideband), (first, first + second - 5)


@pytest.mark.parametrize("sideband", ["upper", "lower"])
@pytest.mark.parametrize(("name", "line_mhz"), [("OCS_71140", 71192.94), ("OCS_82980", 83057.97)])
def test_published_fids_give_the_ocs_lines(shared_data, name, line_mhz, sideband):
    fid, band_mhz = published_fid(shared_data / "fids" / f"{name}.tdf", sideband)
    gated = replace(fid, processing=Processing(gate_start_us=0.2, padding=4))
    assert peak(to_spectrum(gated, band_mhz))[0] == pytest.approx(line_mhz, abs=0.1)


def test_the_fast_lengths_are_those_of_scipy():
    sizes = [*range(1, 300), *np.random.default_rng(0).integers(300, 2**28, 100).tolist()]
    assert list(map(fast_length, sizes)) == [next_fast_len(size, real=True) for size in sizes]
