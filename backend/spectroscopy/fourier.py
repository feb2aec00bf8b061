"""From a free induction decay to a magnitude spectrum on the molecules' frequency axis."""

from functools import lru_cache

import numpy as np

from chirpwise.backend.arrays import Band, Floats, within
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectrometer import Fid, Measurement, Spectrum

FEWEST_POINTS = 4
LONGEST_TRANSFORM = 2**27


def to_spectrum(fid: Fid, band_mhz: Band | None = None) -> Spectrum:
    """Gate, remove the mean, window, pad and transform, keeping only `band_mhz` if it is given.

    The unit is the amplitude in volts of a steady tone, so it depends on neither the padding,
    the sample rate nor the window. A decaying line shows its mean amplitude over the gate.
    """
    gated = fid.volts[gate_slice(fid)]
    length = fast_length(gated.size * fid.processing.padding)
    if length > LONGEST_TRANSFORM:
        raise InputError(
            f"The transform would have {length:,} points, and the limit is "
            f"{LONGEST_TRANSFORM:,}. Shorten the gate or lower the padding."
        )
    centred = np.subtract(gated, gated.sum(dtype=float) / gated.size, dtype=float)
    centred *= _weights(gated.size, fid.processing.kaiser_beta)
    transform = np.fft.rfft(centred, length)
    offset_mhz = np.arange(transform.size) / (length * fid.step_us)
    if fid.sideband == "upper":
        frequency_mhz = fid.lo_mhz + offset_mhz
    else:
        frequency_mhz, transform = fid.lo_mhz - offset_mhz[::-1], transform[::-1]
    kept = slice(None) if band_mhz is None else within(band_mhz, frequency_mhz)
    return Spectrum(frequency_mhz[kept], np.abs(transform[kept]))


def spectrum_of(measurement: Measurement) -> Spectrum:
    """The spectrum inside the measured window: outside it, nothing was excited."""
    record, request = measurement.record, measurement.request
    window_mhz = (request.low_mhz, request.high_mhz)
    return to_spectrum(record, window_mhz) if isinstance(record, Fid) else crop(record, window_mhz)


def crop(spectrum: Spectrum, band_mhz: Band) -> Spectrum:
    """The points from the band's low end to its high end, both included."""
    kept = within(band_mhz, spectrum.frequency_mhz)
    return Spectrum(spectrum.frequency_mhz[kept], spectrum.magnitude[kept])


def gate_slice(fid: Fid) -> slice:
    """The points inside the gate. A gate that runs past the record ends with the record."""
    start_us, end_us = fid.processing.gate_start_us, fid.processing.gate_end_us
    points = fid.volts.size
    start = max(round(start_us / fid.step_us), 0)
    stop = points if end_us is None else min(round(end_us / fid.step_us), points)
    if stop - start < FEWEST_POINTS:
        raise InputError(
            f"The gate that starts at {start_us:g} µs holds fewer than {FEWEST_POINTS} points of "
            f"the {points * fid.step_us:g} µs record. Move or widen the gate."
        )
    return slice(start, stop)


@lru_cache(maxsize=256)
def fast_length(points: int) -> int:
    """The least 2ᵃ 3ᵇ 5ᶜ from `points` up. Importing scipy's would hold up the second visit."""
    below = int(points) - 1
    powers = range(below.bit_length() + 1)
    odd_parts: list[int] = [3**b * 5**c for b in powers for c in powers]
    return min(odd << (below // odd).bit_length() for odd in odd_parts)


@lru_cache(maxsize=8)
def _weights(points: int, kaiser_beta: float) -> Floats | float:
    """The window, scaled so that a cosine of unit amplitude transforms to a peak of one."""
    if kaiser_beta == 0:
        return 2 / points
    window = np.kaiser(points, kaiser_beta)
    return window * (2 / float(window.sum()))
