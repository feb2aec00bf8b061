"""Pickett catalogs: SPCAT's .cat files, and what the CDMS and JPL sites give for a search."""

import html
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from chirpwise.backend.arrays import Band
from chirpwise.backend.formats.cards import Cards, is_aligned, parse_cards, realign
from chirpwise.backend.formats.files import (
    ASIDE,
    MAX_LINE_LENGTH,
    FileError,
    fault,
    quote,
    read_text,
    tidy_name,
)
from chirpwise.backend.formats.intensities import (
    CONVENTIONAL_K,
    search_temperature,
    with_temperature,
)
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import MAX_LINES, Lines

MAX_SPECIES = 2_000
_UNSTATED_MHZ = 999.9999
"""SPCAT's largest uncertainty. On most lines at once, it means that no errors were given to it."""
_SPECIES = re.compile(r" {4,}(\d{3,7}) +(\S.{0,60})$")
_NUMBERS = re.compile(r"\d\.\d{3}.{0,40}\.\d{3}")
_TAG_AND_FORMAT = re.compile(r".{44}[ \d-]{6}\d[ \d]{3}\d")
_PAGE = re.compile(r"<(!doctype|html|pre)\b", re.IGNORECASE)


def is_catalog(path: Path, text: str) -> bool:
    if path.suffix.lower() == ".cat" or _PAGE.search(text, 0, 2000):
        return True
    lines = text[:20_000].split("\n")
    cards = [*filter(is_aligned, lines), *(card for card, _ in filter(None, map(realign, lines)))]
    return any(map(_TAG_AND_FORMAT.match, cards))


def read_catalog(path: Path, text: str) -> list[Candidate]:
    """One species is named by the file's stem, and several by the names in the file."""
    if text.count("\n") > MAX_LINES:
        raise fault(path, f"the catalog is over the limit of {MAX_LINES:,} lines. Trim it.")
    page = _PAGE.search(text, 0, 2000) is not None
    listing = _listing(path, _page_text(text) if page else text)
    if not listing.lines:
        advice = "Open the results themselves, and save those." if page else "Check the file."
        raise fault(path, f"there is no line of a Pickett catalog in it. {advice}")
    cards = parse_cards(listing.lines)
    if not cards.sound.all():
        first = int(cards.sound.argmin())
        raise _unreadable(path, listing.lines[first], listing.numbers[first])
    searched = page or bool(listing.names)
    coverage = (cards.frequency_mhz.min(), cards.frequency_mhz.max()) if searched else None
    tags = list(dict.fromkeys(cards.tag.tolist()))
    if len(tags) > MAX_SPECIES:
        raise fault(path, f"{len(tags):,} species are over the limit of {MAX_SPECIES:,}. Trim it.")
    names = [listing.names.get(tag, f"{path.stem} {tag}") for tag in tags]
    names = [n if names.count(n) == 1 else f"{n} {t}" for n, t in zip(names, tags, strict=True)]
    species = [cards.take(np.flatnonzero(cards.tag == tag)) for tag in tags]
    temperature_k = _spcat_temperature(path)
    if temperature_k is None and searched and len(species) > 1:
        temperature_k = search_temperature(species)
    return [
        _candidate(path, name, own, temperature_k, coverage)
        for own, name in zip(species, names if len(tags) > 1 else [path.stem], strict=True)
    ]


@dataclass
class _Listing:
    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)


def _listing(path: Path, text: str) -> _Listing:
    """Sort the lines into cards, names of species and titles. Titles come only before the cards."""
    listing = _Listing()
    for number, line in enumerate(text.split("\n"), 1):
        if not is_aligned(line) or line[0] in "#!":
            if len(line) > MAX_LINE_LENGTH:
                raise _unreadable(path, line, number)
            if ASIDE.match(line):
                continue
            if species := _SPECIES.match(line.rstrip()):
                listing.names[int(species[1])] = species[2]
                continue
            if not (aligned := realign(line)):
                if listing.lines or _NUMBERS.search(line, 0, 200):
                    raise _unreadable(path, line, number)
                continue
            line, name = aligned
            if name and (tag := line[44:51].strip(" -")).isdecimal():
                listing.names[int(tag)] = name
        listing.lines.append(line)
        listing.numbers.append(number)
    return listing


def _page_text(page: str) -> str:
    """What is inside <pre>, with each line still at its own number."""
    parts = re.split(r"</?pre\b[^<>]*>", page, flags=re.IGNORECASE)
    kept = "".join(part if i % 2 else "\n" * part.count("\n") for i, part in enumerate(parts))
    return html.unescape(re.sub(r"<[^<>\n]*>", "", kept))


def _unreadable(path: Path, line: str, number: int) -> FileError:
    message = "does not fit the fixed columns of a Pickett catalog. Correct the line or remove it."
    return fault(path, f"{quote(line)} {message}", number)


def _candidate(
    path: Path, name: str, cards: Cards, temperature_k: float | None, searched_mhz: Band | None
) -> Candidate:
    if temperature_k is None:
        cards, temperature_k = with_temperature(cards, searched=searched_mhz is not None)
    stated = f"at {temperature_k:g} K" if temperature_k else f"assumed at {CONVENTIONAL_K:g} K"
    unstated = cards.uncertainty_mhz == _UNSTATED_MHZ
    width = int((cards.quanta_format % 10).max() or 10) if cards.labelled.all() else 0
    halves = int(cards.quanta_format[0]) // 10 % 10  # A bit for each of the last three quanta.
    lines = Lines.of(
        cards.frequency_mhz,
        10**cards.log_intensity,
        np.where(unstated & (unstated.mean() > 0.9), 0.0, cards.uncertainty_mhz),
        cards.lower_energy_k,
        np.hstack([cards.upper[:, :width], cards.lower[:, :width]]),
        [i for i in range(width) if halves >> (width - 1 - i) & 1],
    )
    return Candidate.from_catalog(
        tidy_name(name),
        lines,
        CONVENTIONAL_K if temperature_k is None else temperature_k,
        degrees_of_freedom=int(cards.degrees_of_freedom.max()),
        source=f"Catalog {path.name}, {stated}",
        coverage_mhz=searched_mhz and (float(searched_mhz[0]), float(searched_mhz[1])),
    )


def _spcat_temperature(path: Path) -> float | None:
    """TEMP, the ninth value on the second line of SPCAT's .int file beside the catalog."""
    control = path.with_suffix(".INT" if path.suffix.isupper() else ".int")
    if not control.is_file():
        return None
    second = [*read_text(control).split("\n"), ""][1]
    values = re.split(r"\s*,\s*|\s+", second.split("/")[0].strip())
    try:
        return float(values[8]) if len(values) > 8 and values[8] else CONVENTIONAL_K
    except ValueError:
        raise fault(control, f"the temperature {quote(values[8])} is not a number.", 2) from None
