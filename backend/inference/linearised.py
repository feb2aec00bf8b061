"""A rotor with uncertain constants, whose line frequencies are linear in nine unit Gaussians.

Three stand for A, B and C, and five for the quartic distortion. Frequencies are nonlinear only
through the asymmetry κ, so the ninth stands for the square of κ's error.
"""

from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.spectroscopy.accuracy import typical_distortion_mhz
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.backend.spectroscopy.rotor import Rotor

LEAST_UNCERTAINTY = 2e-5
"""Constants that are better than this need no search."""
_SHARED_VARIANCE = 0.5
"""Of an error in size that A, B and C have in common, relative to that of each one's own."""


@dataclass(frozen=True, eq=False)
class Linearised:
    """The strongest lines first. Lines that stay blended whatever the constants are one."""

    lines: Lines
    axis: Ints
    frequency_mhz: Floats
    slope_mhz: Floats
    """A row for each line, and a column for each Gaussian."""
    error_mhz: Floats
    """What the linear model leaves out."""
    log_intensity: Floats
    strongest: float
    """The intensity at which `log_intensity` is 0."""


def needs_search(candidate: Candidate) -> bool:
    return candidate.rotor is not None and candidate.relative_uncertainty >= LEAST_UNCERTAINTY


def prior_root(rotor: Rotor, relative_uncertainty: float) -> Floats:
    """R, such that the errors of `rotor.constants_mhz` are R times eight unit Gaussians."""
    constants = rotor.constants_mhz
    distinct, which = np.unique(constants[:3], return_inverse=True)  # Symmetry keeps equals equal.
    own = np.linalg.cholesky(np.eye(distinct.size) + _SHARED_VARIANCE)
    root = np.zeros((8, 8))
    root[:3, : distinct.size] = relative_uncertainty * constants[:3, None] * own[which]
    typical, given = typical_distortion_mhz(rotor), np.abs(constants[3:])
    root[3:, 3:] = np.diag(np.where(given > 0, 0.3 * given + 0.1 * typical, typical))
    return root


def linearise(
    rotor: Rotor,
    root: Floats,
    band_mhz: Band,
    temperature_k: float,
    linewidth_mhz: float,
    most: int,
) -> Linearised:
    stretch = 1 + 3 * float(np.linalg.norm(root[1]) / rotor.b_mhz)
    found = rotor.transitions(
        (band_mhz[0] / stretch, band_mhz[1] * stretch), temperature_k, weakest=1e-3
    )
    slope_mhz = found.gradient @ root
    frequency_mhz = found.lines.frequency_mhz
    outside_mhz = np.maximum(band_mhz[0] - frequency_mhz, frequency_mhz - band_mhz[1])
    reachable = np.flatnonzero(outside_mhz <= 2 * np.linalg.norm(slope_mhz, axis=1))
    order = reachable[np.argsort(-found.lines.intensity[reachable], kind="stable")[: 3 * most]]
    kept, intensity = _merge(
        frequency_mhz[order], slope_mhz[order], found.lines.intensity[order], linewidth_mhz
    )
    order, intensity = order[kept[:most]], intensity[:most]
    lines = found.lines.take(order)
    bend_mhz = _bend(rotor, root, lines, found.gradient[order, 1])
    distortion_mhz = np.linalg.norm(slope_mhz[order, 3:], axis=1)
    strongest = float(intensity.max(initial=0))
    return Linearised(
        lines,
        found.axis[order],
        lines.frequency_mhz + bend_mhz,
        np.column_stack([slope_mhz[order], 1.5 * bend_mhz]),
        np.hypot(0.1 * bend_mhz, (stretch - 1) * 0.3 * distortion_mhz),
        np.log(intensity / (strongest or 1)),
        strongest,
    )


def _merge(
    frequency_mhz: Floats, slope_mhz: Floats, intensity: Floats, linewidth_mhz: float
) -> tuple[Ints, Floats]:
    """The lines that stand for their blends, by falling intensity, and those intensities."""
    points = np.column_stack([frequency_mhz - frequency_mhz[:1], slope_mhz]) / linewidth_mhz
    squares = (points**2).sum(axis=1)
    apart = np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)
    close = apart < 1.5**2
    total = (close / (1 + 4 * apart)) @ intensity
    kept = np.flatnonzero(~np.tril(close, -1).any(axis=1))
    kept = kept[np.argsort(-total[kept], kind="stable")]
    return kept, total[kept]


def _bend(rotor: Rotor, root: Floats, lines: Lines, slope_b: Floats) -> Floats:
    """Each line's second-order shift when κ is one sigma off."""
    if rotor.kind != "asymmetric" or not len(lines):
        return np.zeros(len(lines))
    constants = rotor.constants_mhz
    a, b, c = constants[:3]
    along_b = np.array([c - b, a - c, b - a]) / (a - c)  # The change of B that moves κ as much.
    step_mhz = np.linalg.norm(along_b @ root[:3]) * (1 if a - b > b - c else -1)
    constants[1] += step_mhz
    _, gradient = rotor.with_constants(constants).predict(lines.quanta)
    return np.asarray((gradient[:, 1] - slope_b) * step_mhz / 2)
