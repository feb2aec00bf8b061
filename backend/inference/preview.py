"""What can be said about a set of candidates before anything is measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Band
from chirpwise.backend.inference.linearised import needs_search, prior_root
from chirpwise.backend.inference.linelist import LineList, features_of
from chirpwise.backend.spectroscopy.candidate import Candidate

_LINES = 30
_TWIN_SIGMAS = 2.5


@dataclass(frozen=True)
class Preview:
    lineless: tuple[str, ...]
    """Candidates with no usable line in the band."""
    twins: tuple[tuple[str, ...], ...]
    """Groups that share their strong lines, or whose computed constants overlap."""


def preview(
    candidates: Sequence[Candidate], band_mhz: Band, temperature_k: float, linewidth_mhz: float
) -> Preview:
    computed = [candidate for candidate in candidates if needs_search(candidate)]
    known = [candidate for candidate in candidates if not needs_search(candidate)]
    lines = {each.name: each.strong_lines(band_mhz, temperature_k) for each in candidates}
    features = [
        features_of(each, lines[each.name], temperature_k, linewidth_mhz, _LINES) for each in known
    ]
    lineless = {each.name for each, own in zip(known, features, strict=True) if not own.index.size}
    lineless |= {each.name for each in computed if not len(lines[each.name])}
    groups = [[computed[index].name for index in group] for group in _overlapping(computed)]
    if known:
        sharing = _sharing(LineList(features), linewidth_mhz)
        groups += [[known[index].name for index in group] for group in sharing]
    return Preview(
        tuple(candidate.name for candidate in candidates if candidate.name in lineless),
        tuple(tuple(group) for group in groups if len(group) > 1),
    )


def _sharing(lines: LineList, linewidth_mhz: float) -> list[list[int]]:
    """Twins have the same strongest line, so only neighbours in that frequency are compared."""
    strongest = np.flatnonzero(lines.rank == 0)
    groups: list[list[int]] = []
    for line in strongest:
        index = int(lines.owner[line])
        for group in groups[-10:]:
            own, other = (lines.of[each][: _LINES // 2] for each in (index, group[0]))
            if (
                lines.alike(own, group[0], linewidth_mhz).all()
                and lines.alike(other, index, linewidth_mhz).all()
            ):
                group.append(index)
                break
        else:
            groups.append([index])
    return [sorted(group) for group in groups]


def _overlapping(candidates: Sequence[Candidate]) -> list[list[int]]:
    rotors = [(each.rotor, each.relative_uncertainty) for each in candidates if each.rotor]
    constants_mhz = np.array([rotor.constants_mhz[:3] for rotor, _ in rotors])
    errors_mhz = np.array([np.linalg.norm(prior_root(*each)[:3], axis=1) for each in rotors])
    free = np.ones(len(rotors), bool)
    groups = []
    for index in range(len(rotors)):
        gap_mhz = np.abs(constants_mhz - constants_mhz[index])
        close = (gap_mhz <= _TWIN_SIGMAS * np.maximum(errors_mhz, errors_mhz[index])).all(axis=1)
        if free[index]:
            groups.append(np.flatnonzero(close & free).tolist())
            free &= ~close
    return groups
