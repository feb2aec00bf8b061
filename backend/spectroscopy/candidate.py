"""A molecule that might be in the sample."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

from numpy.typing import ArrayLike

from chirpwise.backend.arrays import Band
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.accuracy import ModelError, line_uncertainty_mhz
from chirpwise.backend.spectroscopy.catalog import Catalog
from chirpwise.backend.spectroscopy.checks import check_conditions, number
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.backend.spectroscopy.prediction import MAX_PREDICTED, WEAKEST, strongest
from chirpwise.backend.spectroscopy.rotor import WATSON_A, WATSON_S, Quadrupole, Rotor

MAX_RELATIVE_UNCERTAINTY = 0.1
EVERYWHERE = (0.0, math.inf)
_CACHED = 4
WEAKEST_JUDGED, MOST_JUDGED = 1e-5, 6_000
"""The weakest share of the strongest line, and the most lines, that an engine judges by."""


class _Cache(dict[tuple[float, ...], Lines]):
    """A candidate's latest lines. Unlike a plain dict, it can be referred to weakly."""


_caches: WeakValueDictionary[tuple[Rotor, float, ModelError], _Cache] = WeakValueDictionary()
"""Equal rotors share one, so that a candidate read back from a session is not predicted again."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A name, and either a rotor or a catalog. Make one with a `from_…` constructor."""

    name: str
    rotor: Rotor | None = None
    catalog: Catalog | None = field(default=None, repr=False)
    relative_uncertainty: float = 0.0
    """One sigma of each of A, B and C, as a share of it."""
    source: str = ""
    coverage_mhz: Band = EVERYWHERE
    """Where the list of lines is complete. Outside it, the candidate is untested."""
    model_error: ModelError = field(default_factory=ModelError)
    """What the rotor leaves out, beyond the error of A, B and C."""
    _cache: _Cache = field(default_factory=_Cache, init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("Give each candidate a name.")
        share = number(f"{self.name}: the relative uncertainty", self.relative_uncertainty)
        if not 0 <= share <= MAX_RELATIVE_UNCERTAINTY:
            raise InputError(
                f"{self.name}: the relative uncertainty must be from 0 to "
                f"{MAX_RELATIVE_UNCERTAINTY}, not {share:g}. Write 1% as 0.01."
            )
        object.__setattr__(self, "relative_uncertainty", share)
        if self.rotor is not None:
            shared = _caches.setdefault((self.rotor, share, self.model_error), self._cache)
            object.__setattr__(self, "_cache", shared)

    @classmethod
    def from_lines(
        cls,
        name: str,
        frequency_mhz: ArrayLike,
        intensity: ArrayLike,
        *,
        uncertainty_mhz: ArrayLike = 0.0,
        source: str = "",
    ) -> "Candidate":
        """Lines in any order, used as given at any temperature."""
        with _naming(name):
            lines = Lines.of(frequency_mhz, intensity, uncertainty_mhz)
        return cls.from_catalog(name, lines, None, source=source, coverage_mhz=EVERYWHERE)

    @classmethod
    def from_catalog(
        cls,
        name: str,
        lines: Lines,
        temperature_k: float | None = 300.0,
        *,
        degrees_of_freedom: int = 3,
        source: str = "",
        coverage_mhz: Band | None = None,
    ) -> "Candidate":
        """Lines with intensities at `temperature_k`, taken to be complete up to the last one."""
        if not len(lines):
            raise InputError(f"{name} has no lines. Give it at least one.")
        if temperature_k is not None:
            check_conditions(EVERYWHERE, temperature_k)
        catalog = Catalog(lines, temperature_k, int(degrees_of_freedom))
        coverage = coverage_mhz or (0.0, float(lines.frequency_mhz[-1]))
        return cls(name, catalog=catalog, source=source, coverage_mhz=coverage)

    @classmethod
    def from_constants(
        cls,
        name: str,
        a_mhz: float | None = None,
        b_mhz: float | None = None,
        c_mhz: float | None = None,
        dipole_debye: Sequence[float] = (),
        distortion_mhz: Mapping[str, float] | None = None,
        relative_uncertainty: float = 0.0,
        *,
        quadrupole: Quadrupole | None = None,
        source: str = "",
    ) -> "Candidate":
        """Constants as a user gives them, with A ≥ B ≥ C. With `a_mhz=None` it is linear."""
        given: tuple[Any, ...] = (
            a_mhz,
            b_mhz,
            c_mhz,
            dipole_debye,
            distortion_mhz or {},
            quadrupole,
        )
        with _naming(name):
            rotor = Rotor(*given)
            _check_conventions(rotor, c_mhz)
        return cls.from_rotor(name, rotor, relative_uncertainty=relative_uncertainty, source=source)

    @classmethod
    def from_rotor(
        cls, name: str, rotor: Rotor, *, relative_uncertainty: float = 0.0, source: str = ""
    ) -> "Candidate":
        return cls(name, rotor, relative_uncertainty=relative_uncertainty, source=source)

    def lines(self, band_mhz: Band, temperature_k: float) -> Lines:
        """The lines in a band, with their intensities at this temperature."""
        return self._cached(band_mhz, temperature_k, WEAKEST, MAX_PREDICTED)

    def strong_lines(self, band_mhz: Band, temperature_k: float) -> Lines:
        """At least those `lines` that could decide a verdict, in less time and memory.

        With a model error, the strong lines of high J may be too vague to use, so all are given.
        """
        if self.rotor is None or self.model_error != ModelError():
            return self.lines(band_mhz, temperature_k)
        return self._cached(band_mhz, temperature_k, WEAKEST_JUDGED, MOST_JUDGED)

    def _cached(self, band_mhz: Band, temperature_k: float, weakest: float, most: int) -> Lines:
        key = (*band_mhz, temperature_k, weakest, most)
        lines = self._cache.get(key)
        if lines is None:
            check_conditions(band_mhz, temperature_k)
            with _naming(self.name):
                lines = self._lines(band_mhz, temperature_k, weakest, most)
            if len(self._cache) >= _CACHED:
                self._cache.clear()
            self._cache[key] = lines
        return lines

    def _lines(self, band_mhz: Band, temperature_k: float, weakest: float, most: int) -> Lines:
        if self.catalog is not None:
            return self.catalog.at(band_mhz, temperature_k)
        assert self.rotor is not None
        rotor, nucleus = self.rotor, self.rotor.quadrupole
        margin = nucleus.largest_mhz if nucleus else 0
        wider_mhz = (max(band_mhz[0] - margin, 0), band_mhz[1] + margin)
        found = rotor.transitions(wider_mhz, temperature_k, weakest=weakest, most=most)
        sigma = line_uncertainty_mhz(rotor, found, self.relative_uncertainty, self.model_error)
        lines = replace(found.lines, uncertainty_mhz=sigma)
        if nucleus is None:
            return lines
        lines = nucleus.split(replace(found, lines=lines), rotor.b_mhz)
        return lines.take(strongest(lines.frequency_mhz, lines.intensity, band_mhz, weakest, most))

    def to_json(self) -> str:
        """Text from which `from_json` makes exactly this candidate."""
        low, high = self.coverage_mhz
        record: dict[str, Any] = {
            "name": self.name,
            "source": self.source,
            "relative_uncertainty": self.relative_uncertainty,
            "coverage_mhz": [low, high if high < math.inf else None],
        }
        if self.rotor is not None:
            record |= {"rotor": asdict(self.rotor), "model_error": asdict(self.model_error)}
        if self.catalog is not None:
            record["catalog"] = self.catalog.pack()
        return json.dumps(record)

    @classmethod
    def from_json(cls, text: str) -> "Candidate":
        try:
            return cls.from_record(json.loads(text))
        except (
            ValueError,
            TypeError,
            KeyError,
            AttributeError,
            RecursionError,
            zlib.error,
        ) as error:
            raise InputError(f"This is not a saved candidate, or it is damaged: {error}") from None

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Candidate":
        """From what `to_json` writes, where fields at their defaults may be left out."""
        low, high = record.get("coverage_mhz", EVERYWHERE)
        values: dict[str, Any] = record | {"coverage_mhz": (float(low), float(high or math.inf))}
        if "rotor" not in record:
            return cls(catalog=Catalog.unpack(values.pop("catalog")), **values)
        rotor: dict[str, Any] = {"a_mhz": None, "c_mhz": None, **values.pop("rotor")}
        if rotor.get("quadrupole"):
            rotor["quadrupole"] = Quadrupole(**rotor["quadrupole"])
        error = ModelError(**values.pop("model_error", {}))
        return cls(rotor=Rotor(**rotor), model_error=error, **values)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _check_conventions(rotor: Rotor, c_mhz: float | None) -> None:
    """Catch slips that a fit may make on its way, but a user's constants should not."""
    a, b, c = rotor.a_mhz, rotor.b_mhz, rotor.c_mhz
    if a is None and c_mhz not in (None, b):
        raise InputError("B and C differ, so this is no linear rotor. Give A too.")
    if a is not None and not a >= b >= c:
        raise InputError(f"The constants must be in the order A ≥ B ≥ C, not {a:g}, {b:g}, {c:g}.")
    used = {key for key, value in rotor.distortion_mhz.items() if value}
    if used & set(WATSON_A) and used & set(WATSON_S):
        raise InputError("The distortion constants mix Watson A and S. Give one set.")
