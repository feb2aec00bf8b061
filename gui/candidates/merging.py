"""Adding candidates to a list in which every name must be different."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, count

from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui import words


@dataclass(frozen=True)
class Merged:
    added: list[Candidate] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    """Names that were left out, because the list holds the very same candidate."""
    renamed: list[str] = field(default_factory=list)
    """The new names of those whose own was taken by a different candidate."""

    def summary(self) -> str:
        sentences = []
        if self.added:
            what = (
                self.added[0].name
                if len(self.added) == 1
                else words.count(len(self.added), "candidate")
            )
            sentences.append(f"Added {what}.")
        if self.renamed:
            sentences.append(
                f"Numbered, as the name was taken: {words.first_few(self.renamed, 3)}."
            )
        if self.repeated:
            sentences.append(f"Already in the list: {words.first_few(self.repeated, 3)}.")
        return " ".join(sentences)


def merge(present: Sequence[Candidate], new: Iterable[Candidate]) -> Merged:
    """Nothing is replaced. A repeat is left out, and a namesake becomes `name (2)`."""
    taken = {candidate.name: candidate for candidate in present}
    content = cache(_content)
    merged = Merged()
    for candidate in new:
        names = chain([candidate.name], (f"{candidate.name} ({n})" for n in count(2)))
        name = next(n for n in names if n not in taken or content(taken[n]) == content(candidate))
        if name in taken:
            merged.repeated.append(name)
            continue
        if name != candidate.name:
            merged.renamed.append(name)
        taken[name] = candidate if name == candidate.name else replace(candidate, name=name)
        merged.added.append(taken[name])
    return merged


def _content(candidate: Candidate) -> object:
    """All that decides its lines. Its name and its source do not."""
    if catalog := candidate.catalog:
        arrays = [array.tobytes() for array in catalog.lines.arrays().values()]
        return catalog.temperature_k, catalog.degrees_of_freedom, candidate.coverage_mhz, arrays
    return candidate.rotor, candidate.relative_uncertainty, candidate.model_error
