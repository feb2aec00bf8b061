"""Spectra that are already recorded: two columns of text, or Blackchirp experiments."""

from os import PathLike
from pathlib import Path

import numpy as np

from chirpwise.backend.arrays import Bools, Floats
from chirpwise.backend.errors import InputError
from chirpwise.backend.formats.blackchirp import experiment_of, read_experiment
from chirpwise.backend.formats.constants import B_CONSTANT
from chirpwise.backend.formats.files import blame, fault, files_in, read_each, read_text
from chirpwise.backend.formats.headings import FREQUENCY, to_mhz
from chirpwise.backend.formats.pickett import is_catalog
from chirpwise.backend.formats.table import Table
from chirpwise.backend.spectrometer import Spectrum

SPECTRUM_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".asc", ".prn", ".xy", ".ft")
MAX_POINTS = 20_000_000
_MAGNITUDE = r"(ft|fft)?(int|intensity|mag|magnitude|amp|amplitude|signal|power|ft|fft|y)([mun]*v)?"
_GAP_STEPS = 20
_SHORTEST_SWEEP = 8
_SHORTEST_BLANK = 200
_ROWS_JUDGED = 200_000


def read_spectra(path: str | PathLike[str]) -> list[Spectrum]:
    """One spectrum for each contiguous recording in a file or folder, by ascending start.

    Recordings that overlap stay apart, because each has its own gain and noise.
    """
    path = Path(path)
    with blame(path):
        paths = [path]
        if path.is_dir() and not experiment_of(path):
            inside = sorted(p for p in path.iterdir() if p.is_dir() and experiment_of(p))
            paths = files_in(path, SPECTRUM_SUFFIXES) + inside
    if not paths:
        kinds = ", ".join(SPECTRUM_SUFFIXES)
        raise fault(path, f"the folder holds no spectrum ({kinds}) and no Blackchirp experiment.")
    spectra = [spectrum for found in read_each(paths, _read) for spectrum in found]
    return sorted(spectra, key=lambda spectrum: spectrum.frequency_mhz[0])


def _read(path: Path) -> list[Spectrum]:
    with blame(path):
        if experiment := experiment_of(path):
            return read_experiment(experiment)
        frequency_mhz, magnitude = _points(path)
        _check_noise_is_kept(frequency_mhz, magnitude)
        if (blanked := _blanked(magnitude)).any():
            frequency_mhz, magnitude = frequency_mhz[~blanked], magnitude[~blanked]
        return _recordings(frequency_mhz, magnitude)


def _points(path: Path) -> tuple[Floats, Floats]:
    """The frequency in MHz and the magnitude of each row."""
    text = read_text(path)
    if is_catalog(path, text):
        raise InputError("this is a catalog, not a spectrum. Add it as a candidate.")
    table = Table(path, text, f"{FREQUENCY}|{_MAGNITUDE}")
    across, up = two_columns(table, _MAGNITUDE)
    if table.heading(across).matches(r"(t|time)([mun]*s)?"):
        raise InputError("this is an FID, not a spectrum. Export its Fourier transform.")
    if table.column(B_CONSTANT) is not None and table.column(FREQUENCY) is None:
        raise InputError("this is a table of constants, not a spectrum. Add it as candidates.")
    frequency, values = table.numbers((across, up), MAX_POINTS)
    unit = table.frequency_unit(across)
    if not unit and frequency[0] in (0, 1) and (np.diff(frequency) == 1).all():
        raise InputError("the first column counts rows. Head the right one 'Frequency (MHz)'.")
    if not 0 <= frequency.min() <= frequency.max() < 1e15:
        raise InputError(
            f"frequencies from {frequency.min():g} to {frequency.max():g} are unreal. "
            "If this is an FID, export its Fourier transform."
        )
    frequency_mhz = to_mhz(frequency, unit)
    return frequency_mhz, _magnitude(table, up, frequency_mhz, values)


def two_columns(table: Table, height: str) -> tuple[int, int]:
    """The columns of frequency and of height: by their headings, or else the first two."""
    across, up = table.column(FREQUENCY), table.column(height)
    if across is None:
        across = next((i for i, h in enumerate(table.headings) if "hz" in h.unit), int(up == 0))
    return across, across + 1 if up is None else up


def _magnitude(table: Table, column: int, frequency_mhz: Floats, values: Floats) -> Floats:
    heading = table.heading(column)
    if heading.unit.startswith("db"):
        return 10 ** (np.minimum(values, 1000) / 20)
    if values.min() < 0:
        raise InputError(
            f"{table.describe(column)} is {values.min():g} at {frequency_mhz[values.argmin()]:.4f} "
            "MHz, and a magnitude cannot be negative. Export it with no baseline subtracted, or "
            "put 'dB' in the heading if it is in decibels."
        )
    return np.sqrt(values) if heading.matches(".*power") else values


def _check_noise_is_kept(frequency_mhz: Floats, magnitude: Floats) -> None:
    """Lines are weighed against the noise between them, so without it none would be found.

    Steps are compared with the next but one, which allows for two sweeps that are interleaved.
    """
    advice = "Give the whole spectrum, with the noise between its lines."
    steps = np.diff(np.unique(frequency_mhz[:_ROWS_JUDGED]))
    uneven = np.abs(np.log(steps[2:] / steps[:-2])) > 1
    if uneven.sum() > max(len(uneven) / 3, 2):
        raise InputError(f"the frequencies are as uneven as a list of peaks. {advice}")
    if np.mean(magnitude == magnitude.min()) > 0.9:
        raise InputError(f"nearly every point is {magnitude.min():g}. {advice}")


def _blanked(magnitude: Floats) -> Bools:
    """A long run of zeros is a range that was cut out. It says nothing of the lines there."""
    edges = np.flatnonzero(np.diff(magnitude == 0, prepend=False, append=False)).reshape(-1, 2)
    blanked = np.zeros(len(magnitude), bool)
    for start, stop in edges[edges[:, 1] - edges[:, 0] >= _SHORTEST_BLANK]:
        blanked[start:stop] = True
    return blanked


def _recordings(frequency_mhz: Floats, magnitude: Floats) -> list[Spectrum]:
    """Cut at each gap and turn. Rows in no order at all are sorted first."""
    frequency_mhz, magnitude = _merge_repeats(frequency_mhz, magnitude)
    if len(frequency_mhz) < 2:
        raise InputError("a spectrum needs at least two frequencies.")
    steps = np.diff(frequency_mhz)
    turns = np.diff(steps > 0, prepend=steps[0] > 0)
    gaps = _gaps(np.abs(steps, out=steps))
    cuts = gaps | (turns & ~np.append(False, (turns | gaps)[:-1]))
    if turns.any() and (cuts.sum() + 1) * _SHORTEST_SWEEP > len(steps) + 1:
        order = np.argsort(frequency_mhz, kind="stable")
        return _recordings(frequency_mhz[order], magnitude[order])
    at = np.flatnonzero(cuts) + 1
    spectra = []
    for across, up in zip(np.split(frequency_mhz, at), np.split(magnitude, at), strict=True):
        if len(across) < 2:
            raise InputError(
                f"the point at {across[0]:.4f} MHz stands apart from its neighbours. If it is a "
                "total, a title or a slip, remove its line. A list of peaks is not a spectrum."
            )
        if (across[1:] < across[:-1]).any():
            order = np.argsort(across, kind="stable")
            across, up = _merge_repeats(across[order], up[order])
        spectra.append(Spectrum(across, up))
    return spectra


def _gaps(widths: Floats) -> Bools:
    """Steps far wider than those around them, for recordings may differ in resolution."""
    wide = np.flatnonzero(widths > _GAP_STEPS * np.median(widths))
    around = (wide[:, None] + np.r_[-4:0, 1:5]) % len(widths)
    usual = np.sort(widths[around])[:, 5]
    gaps = np.zeros(len(widths), bool)
    gaps[wide] = widths[wide] > _GAP_STEPS * usual
    return gaps


def _merge_repeats(frequency_mhz: Floats, magnitude: Floats) -> tuple[Floats, Floats]:
    """Neighbouring rows at one frequency become their mean."""
    if (moved := frequency_mhz[1:] != frequency_mhz[:-1]).all():
        return frequency_mhz, magnitude
    first = np.flatnonzero(np.append(True, moved))
    counts = np.diff(first, append=len(frequency_mhz))
    return frequency_mhz[first], np.add.reduceat(magnitude, first) / counts
