"""Setups from demos, presets, files and past sessions, and the candidates that they name."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

from chirpwise.backend.errors import ChirpwiseError, InputError
from chirpwise.backend.formats import read_candidates
from chirpwise.backend.inference.identifier import MOST_CANDIDATES
from chirpwise.backend.session import SUFFIX, Session
from chirpwise.backend.session.presets import preset_names, preset_path
from chirpwise.backend.session.rewiring import setup_to_repeat
from chirpwise.backend.setup.candidates import suited, typed_candidate
from chirpwise.backend.setup.model import CandidateSources, Setup
from chirpwise.backend.setup.section import listing, read_toml
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lookalikes import propene_and_lookalikes

DEFAULT_DEMO = "propene"
_DEMOS = Path(str(files("chirpwise.resources"))) / "demos"


def demo_names() -> list[str]:
    """The default first."""
    names = (file.stem for file in _DEMOS.glob("*.toml"))
    return sorted(names, key=lambda name: (name != DEFAULT_DEMO, name))


def demo_path(name: str = DEFAULT_DEMO) -> Path:
    """For `load_setup`, where no preset or file of the same name can stand in for the demo."""
    return _DEMOS / f"{name}.toml"


def load_setup(source: str | Path | None = None) -> Setup:
    """From a TOML file, a past session, or the name of a preset or a demo, in that order.

    With no source, it is the default demo.
    """
    path = demo_path() if source is None else Path(source)
    if not path.is_file() and source in preset_names():
        path = preset_path(str(source))
    elif not path.is_file() and str(source).lower() in demo_names():
        path = demo_path(str(source).lower())
    elif not path.exists():
        names = ", ".join([*demo_names(), *preset_names()])
        raise InputError(
            f"{source} is no file, demo or preset. Give a setup file, or one of {names}."
        )
    if path.suffix.lower() != SUFFIX:
        return read_toml(Setup, path).anchored(path.parent)
    with Session.open(path) as session:
        sources = CandidateSources(paths=(path.resolve(),))
        setup = setup_to_repeat(session).model_copy(update={"candidates": sources})
        return setup.with_population(path.resolve()) if session.population else setup


def load_candidates(setup: Setup) -> list[Candidate]:
    """All that the setup names. The error lists every source that fails."""
    sources = setup.candidates
    readers: list[Callable[[], Candidate | list[Candidate]]] = [
        *(partial(_from_path, path) for path in dict.fromkeys(sources.paths)),
        *(partial(_from_library, name) for name in dict.fromkeys(sources.library)),
        *(partial(typed_candidate, typed) for typed in sources.constants),
    ]
    if sources.look_alikes:
        readers.insert(0, partial(propene_and_lookalikes, sources.look_alikes, simulated=False))
    candidates, faults = [], []
    for reader in readers:
        try:
            found = reader()
            candidates += found if isinstance(found, list) else [found]
        except ChirpwiseError as error:
            faults.append(str(error))
    if faults:
        raise InputError(listing("Not all candidates can be read", faults))
    return list(suited(candidates, setup))


def _from_path(path: Path) -> list[Candidate]:
    if path.suffix.lower() != SUFFIX:
        return read_candidates(path, MOST_CANDIDATES)
    with Session.open(path) as session:
        return list(session.candidates)


def _from_library(name: str) -> Candidate:
    from chirpwise.backend import library

    return library.find(name)
