"""Predicting spectra from constants. Nothing is cached between repeats."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.figure import Figure, median_seconds
from benchmarks.tops import BAND_MHZ, TEMPERATURE_K, random_tops
from chirpwise.backend import library
from chirpwise.backend.arrays import Band
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.backend.spectroscopy.lookalikes import PROPENE

_NUDGES_K = itertools.count(0, 1e-9)
"""No temperature is asked for twice, so no cache can answer."""


def _seconds(
    candidates: list[Candidate],
    temperature_k: float,
    repeats: int,
    lines: Callable[[Candidate, Band, float], Lines] = Candidate.lines,
) -> float:
    return median_seconds(
        lambda: [lines(each, BAND_MHZ, temperature_k + next(_NUDGES_K)) for each in candidates],
        repeats,
    )


def _heavy(top: Candidate) -> Candidate:
    """The same shape with a fifth of the constants: B is 400 to 2,000 MHz."""
    assert top.rotor is not None
    return replace(top, rotor=top.rotor.with_constants(top.rotor.constants_mhz / 5))


def measure(quick: bool) -> list[Figure]:
    repeats, count = (1, 100) if quick else (3, 1_000)
    tops = random_tops(count, np.random.default_rng(0))
    lines = PROPENE.transitions(BAND_MHZ, TEMPERATURE_K).lines
    strongest = lines.quanta[np.argsort(-lines.intensity)[:30]]
    few, many = (_seconds(tops[:n], TEMPERATURE_K, repeats) for n in (count // 10, count))
    heavy = [_heavy(each) for each in tops[: count // 30]]
    built_in = [entry.candidate for entry in library.built_in()]
    return [
        Figure(
            "Propene to J = 60, 100 GHz, 300 K",
            1e3 * median_seconds(lambda: PROPENE.transitions((0, 1e5), 300, j_limit=60), 21),
            "ms",
            at_most=15,
            method="With gradients. The target is half of the 33 ms quoted for SPCAT, not run here",
        ),
        Figure(
            "Frequencies and gradients of 30 given lines",
            1e3 * median_seconds(lambda: PROPENE.predict(strongest), 21),
            "ms",
            method="Propene's strongest at 30 K: one step of a fit",
        ),
        Figure(f"{count:,} random tops", many, "s", method="65-85 GHz, 30 K"),
        Figure("Time for ten times the tops", many / few, "×", method="Against the first tenth"),
        Figure(
            "One heavy top, every line",
            _seconds(heavy, 300, 1) / len(heavy),
            "s",
            method=f"65-85 GHz, 300 K; the mean of {len(heavy)} with B from 400 to 2,000 MHz",
        ),
        Figure(
            "The same, as the engine asks for it",
            _seconds(heavy, 300, 1, Candidate.strong_lines) / len(heavy),
            "s",
            method="The 6,000 strongest lines",
        ),
        Figure(
            f"All {len(built_in)} built-in molecules",
            _seconds(built_in, 300, repeats),
            "s",
            method="65-85 GHz, 300 K",
        ),
    ]
