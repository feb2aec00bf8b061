"""Everything that stands between a setup and its run, collected in one place."""

import math
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from chirpwise.backend.errors import InputError
from chirpwise.backend.inference.identifier import MOST_CANDIDATES
from chirpwise.backend.setup.instrument import RackSetup
from chirpwise.backend.setup.model import Setup
from chirpwise.backend.setup.profile.store import resolve
from chirpwise.backend.setup.section import listing
from chirpwise.backend.spectrometer import Capabilities
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.prediction import MAX_J, MAX_LINEAR_J, check_j

_SPARE_BYTES = 20_000_000
_ROW_BYTES = 4_096
_VISITS_PER_WINDOW = 12
"""A sweep that triples its dwell on each pass reaches any budget in about this many passes."""


class Problem(NamedTuple):
    section: Literal["sample", "candidates", "instrument", "band_mhz", "method", "stopping", "file"]
    text: str


def problems(
    setup: Setup,
    candidates: Sequence[Candidate],
    capabilities: Capabilities | None,
    path: Path | None = None,
) -> list[Problem]:
    """What no single setting shows. What needs `capabilities` or `path` waits for them."""
    found = [Problem("candidates", text) for text in candidate_problems(setup, candidates)]
    found += [Problem("method", text) for text in _population_problems(setup)]
    if capabilities is not None:
        found += _instrument_problems(setup, capabilities)
    if path is not None:
        needed = _SPARE_BYTES + (estimate_bytes(setup, capabilities) if capabilities else 0)
        found += [Problem("file", text) for text in _file_problems(path, needed)]
    return found


def require(
    setup: Setup,
    candidates: Sequence[Candidate],
    capabilities: Capabilities | None,
    path: Path | None = None,
) -> None:
    if found := problems(setup, candidates, capabilities, path):
        raise InputError(listing("This cannot be run", [problem.text for problem in found]))


def candidate_problems(setup: Setup, candidates: Sequence[Candidate]) -> Iterator[str]:
    if not candidates:
        yield "There are no candidates. Add files, library molecules or constants."
    elif len(candidates) == 1 and setup.method.engine == "published":
        yield "The published engine chooses among two or more candidates. Add another."
    if len(candidates) > MOST_CANDIDATES:
        yield f"There are {len(candidates):,} candidates, and the limit is {MOST_CANDIDATES:,}."
    twice = [name for name, count in Counter(each.name for each in candidates).items() if count > 1]
    if twice:
        names = ", ".join(twice[:5]) + (f" and {len(twice) - 5} more" if len(twice) > 5 else "")
        yield f"Several candidates have the same name: {names}. Rename or remove all but one."
    yield from islice(_too_heavy(candidates, setup.sample.temperature_k), 5)


def _too_heavy(candidates: Sequence[Candidate], temperature_k: float) -> Iterator[str]:
    """Predicting would refuse these too, but only after all those before them."""
    for candidate in candidates:
        if rotor := candidate.rotor:
            try:
                check_j(rotor.c_mhz, temperature_k, MAX_J if rotor.a_mhz else MAX_LINEAR_J)
            except InputError as error:
                yield f"{candidate.name}: {error}"


def _population_problems(setup: Setup) -> Iterator[str]:
    path = setup.method.population
    if setup.method.engine == "published" and path and not path.is_file():
        yield f"The table for the prior, {path}, is no file. Correct it, or leave it unset."


def estimate_bytes(setup: Setup, capabilities: Capabilities) -> int:
    """The file's size if no verdict comes early: a dozen visits to each window, budget allowing."""
    low_mhz, high_mhz = capabilities.band_mhz
    visits = _VISITS_PER_WINDOW * math.ceil((high_mhz - low_mhz) / capabilities.segment_mhz)
    if capabilities.recorded_shots is not None:
        visits = capabilities.recorded_shots
    elif setup.stopping.budget_shots is not None:
        visits = min(visits, setup.stopping.budget_shots)
    else:
        shortest_s = capabilities.retune_s + capabilities.shot_s
        visits = min(visits, math.ceil(setup.stopping.budget_s / shortest_s))
    return visits * (_ROW_BYTES + 4 * _record_points(setup, capabilities))


def _record_points(setup: Setup, capabilities: Capabilities) -> int:
    if isinstance(setup.instrument, RackSetup):
        profile = resolve(setup.instrument.profile)
        return math.ceil(1000 * profile.fid.length_us * profile.digitizer.sample_rate_gsps)
    return math.ceil(4 * capabilities.segment_mhz / capabilities.linewidth_mhz)


def _instrument_problems(setup: Setup, capabilities: Capabilities) -> Iterator[Problem]:
    low_mhz, high_mhz = capabilities.band_mhz
    wanted_mhz = setup.band_mhz or capabilities.band_mhz
    if capabilities.recorded_shots is None and (
        wanted_mhz[0] < low_mhz or wanted_mhz[1] > high_mhz
    ):
        text = f"The instrument covers only {low_mhz:g} to {high_mhz:g} MHz of the band. Narrow it."
        yield Problem("band_mhz", text)
    if high_mhz - low_mhz < 4 * capabilities.linewidth_mhz:
        yield Problem("band_mhz", "The band is under four line widths wide. Give it in MHz.")
    if capabilities.recorded_shots is not None and setup.method.noise_map:
        yield Problem("method", "A recording cannot be asked for a noise map. Turn the map off.")


def _file_problems(path: Path, needed_bytes: int) -> Iterator[str]:
    folder = path.absolute().parent
    try:
        if path.exists():
            yield f"{path} exists, and is never overwritten. Choose another name, or resume it."
        elif not folder.is_dir():
            yield f"The folder {folder} does not exist. Create it first."
        elif not os.access(folder, os.W_OK):
            yield f"The folder {folder} is read-only. Choose another."
        elif (free := shutil.disk_usage(folder).free) < needed_bytes:
            yield (
                f"The session may need {needed_bytes / 1e6:,.0f} MB, and {folder} has "
                f"{free / 1e6:,.0f} MB free. Free some space, or choose another disk."
            )
    except OSError as error:
        yield f"Cannot use {path}: {error.strerror}."
