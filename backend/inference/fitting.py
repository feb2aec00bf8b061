"""Constants fitted to assigned lines with the exact Hamiltonian, and their errors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from chirpwise.backend.arrays import Floats, Ints
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.accuracy import ModelError, typical_distortion_mhz
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.rotor import Rotor

CONSTANTS = ("a", "b", "c", "delta_j", "delta_jk", "delta_k", "small_delta_j", "small_delta_k")
"""The stems of the keys of `Result.fitted`: A, B, C, and Watson's ΔJ, ΔJK, ΔK, δJ and δK."""
_ROUNDS = 4
_OUTLIER = 4.0
_LOOSE = 2e-4


@dataclass(frozen=True, eq=False)
class Fit:
    constants_mhz: Floats
    covariance: Floats
    predicted_mhz: Floats
    observed_mhz: Floats
    """NaN for a line that is not assigned."""

    def as_fields(self) -> dict[str, float]:
        """A linear rotor has no A, and its C is its B."""
        residual_mhz = (self.observed_mhz - self.predicted_mhz)[np.isfinite(self.observed_mhz)]
        found = {"lines": residual_mhz.size, "rms_mhz": math.sqrt(np.mean(residual_mhz**2))}
        for stem, value, variance in zip(
            CONSTANTS, self.constants_mhz, self.covariance.diagonal(), strict=True
        ):
            if variance > 0:
                found |= {f"{stem}_mhz": float(value), f"{stem}_error_mhz": math.sqrt(variance)}
        return found


def fit(
    rotor: Rotor, root: Floats, start: Floats, quanta: Ints, observed_mhz: Floats, error_mhz: float
) -> Fit:
    """Gauss-Newton from `start`, under the prior `rotor.constants_mhz + root @ N(0, 1)`.

    Residuals beyond four sigma lose weight, but never most of them. Errors grow if the rest
    exceed `error_mhz`.
    """
    assigned = np.isfinite(observed_mhz)
    weight, unit = np.ones(np.count_nonzero(assigned)), start
    for round_ in range(_ROUNDS):
        constants_mhz = rotor.constants_mhz + root @ unit
        predicted_mhz, gradient = rotor.with_constants(constants_mhz).predict(quanta)
        slope = gradient[assigned] @ root / error_mhz
        residual = (observed_mhz - predicted_mhz)[assigned] / error_mhz
        if round_:
            sigma = max(float(np.median(np.abs(residual))), 1)
            weight = 1 / np.maximum((residual / (_OUTLIER * sigma)) ** 4, 1)
        covariance = np.linalg.inv(np.eye(len(unit)) + (slope.T * weight) @ slope)
        step = covariance @ (slope.T @ (weight * residual) - unit)
        unit, residual = unit + step, residual - slope @ step
    freedom = weight.sum() - len(unit) + covariance.trace()
    excess = max(float(weight @ residual**2 + 2) / (max(freedom, 0) + 2), 1)
    covariance = np.linalg.inv(np.eye(len(unit)) + (slope.T * weight) @ slope / excess)
    observed_mhz = observed_mhz.copy()
    observed_mhz[np.flatnonzero(assigned)[weight < 0.1]] = np.nan
    return Fit(
        rotor.constants_mhz + root @ unit,
        root @ covariance @ root.T,
        predicted_mhz + gradient @ root @ step,
        observed_mhz,
    )


def fitted_candidate(candidate: Candidate, fitted: Mapping[str, float]) -> Candidate:
    """The candidate with the constants of `Result.fitted`, ready to save to the library.

    The errors of the constants are correlated, so that lines like the fitted ones are far better
    known than any one constant. Lines are given the fit's own residual, and the share of the
    distortion that the fit left open. If the lines left a constant loose, as a-type lines leave A,
    the candidate keeps that uncertainty and is searched for again.
    """
    if candidate.rotor is None:
        raise InputError(f"{candidate.name} is a list of lines, and has no constants to fit.")
    constants_mhz = np.array([fitted.get(f"{stem}_mhz", 0.0) for stem in CONSTANTS])
    errors_mhz = np.array([fitted.get(f"{stem}_error_mhz", 0.0) for stem in CONSTANTS])
    loosest = float((errors_mhz[:3] / np.maximum(constants_mhz[:3], 1)).max())
    rotor = candidate.rotor.with_constants(constants_mhz)
    typical_mhz = typical_distortion_mhz(rotor)
    open_share = float(np.median(errors_mhz[3:][typical_mhz > 0] / typical_mhz[typical_mhz > 0]))
    return replace(
        candidate,
        rotor=rotor,
        relative_uncertainty=loosest if loosest > _LOOSE else 0.0,
        model_error=ModelError(floor_mhz=fitted["rms_mhz"], quartic=open_share),
        source=f"Fitted by Chirpwise to {fitted['lines']:g} lines, {fitted['rms_mhz']:.2g} MHz rms",
    )
