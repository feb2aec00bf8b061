"""Removing what is not at the sky frequency where it appears: images, and spurs at a fixed IF."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chirpwise.backend.arrays import Band, Bools, Floats
from chirpwise.backend.spectrometer import Fid, Spectrum
from chirpwise.backend.spectroscopy.fourier import crop, gate_slice, to_spectrum

_RAYLEIGH_MEDIAN = math.sqrt(2 * math.log(2))
_TOLERATED_GHOSTS = 0.0005


def without_tones(fid: Fid, tones_mhz: Sequence[float]) -> Fid:
    """Subtract the steady tone that best fits the gate, at each of these IFs."""
    volts, gate = fid.volts, gate_slice(fid)
    for tone_mhz in tones_mhz:
        phase = math.tau * tone_mhz * fid.step_us * np.arange(volts.size)
        waves = np.column_stack((np.cos(phase), np.sin(phase)))
        volts = volts - waves @ np.linalg.lstsq(waves[gate], volts[gate])[0]
    return replace(fid, volts=volts)


@dataclass(frozen=True, eq=False)
class Agreement:
    """What the parts of a visit, at different LOs, all show. An image moves with the LO."""

    spectrum: Spectrum
    part_noise: float
    imaged: float
    """The chance that a further part has an image at a given peak."""
    ghosts: float
    """The expected number of places where every part has an image, each of another line."""

    @property
    def doubtful(self) -> bool:
        """With no peak left, there is none that could be a ghost."""
        return self.ghosts > _TOLERATED_GHOSTS and bool(self._peaks.any())

    @property
    def _peaks(self) -> Bools:
        return self.spectrum.magnitude > 3 * self.part_noise

    def checked_by(self, fid: Fid) -> "Agreement":
        """A further part can only take peaks away, so the noise stays that of the first two."""
        frequency_mhz, magnitude = self.spectrum.frequency_mhz, self.spectrum.magnitude
        lesser = np.minimum(magnitude, _magnitude_at(fid, frequency_mhz))
        checked = np.where(self._peaks, lesser, magnitude)
        spectrum = Spectrum(frequency_mhz, checked)
        return replace(self, spectrum=spectrum, ghosts=self.ghosts * self.imaged)


def in_both(first: Fid, second: Fid, window_mhz: Band) -> Agreement:
    """The lesser of the two halves at each frequency.

    The lesser of two Rayleigh variables is Rayleigh with half the power, which is just the noise
    of all the shots together. Under an image the lesser is always the other half's noise, so there
    it is scaled down to match.
    """
    one = crop(to_spectrum(first), window_mhz)
    lesser, greater = np.sort((one.magnitude, _magnitude_at(second, one.frequency_mhz)), axis=0)
    noise = float(math.sqrt(2) * np.median(lesser) / _RAYLEIGH_MEDIAN)
    imaged = greater > 3 * noise + 2 * lesser
    plain = greater > 4 * noise + 2 * lesser  # Noise alone passes the lower bar now and then.
    # Each half has half the images, but two images meet if they are within a width on either side.
    share, images = float(imaged.mean()), np.count_nonzero(plain[1:] & ~plain[:-1]) / 2
    spectrum = Spectrum(one.frequency_mhz, np.where(imaged, lesser / math.sqrt(2), lesser))
    return Agreement(spectrum, noise, share, share * images)


def _magnitude_at(fid: Fid, frequency_mhz: Floats) -> Floats:
    """At the nearest points, as interpolating would lower the noise."""
    spectrum = to_spectrum(fid)
    first_mhz, second_mhz = spectrum.frequency_mhz[:2]
    nearest = np.rint((frequency_mhz - first_mhz) / (second_mhz - first_mhz)).astype(int)
    magnitude: Floats = spectrum.magnitude[nearest]
    return magnitude
