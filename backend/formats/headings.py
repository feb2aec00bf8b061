"""Column headings, taken apart into a name and a unit."""

import html
import re
import unicodedata
from dataclasses import dataclass

from chirpwise.backend.arrays import Floats
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.units import MHZ_PER_WAVENUMBER

MHZ_PER_UNIT = {
    "hz": 1e-6,
    "khz": 1e-3,
    "mhz": 1.0,
    "ghz": 1e3,
    "thz": 1e6,
    "cm-1": MHZ_PER_WAVENUMBER,
}
UNIT = re.compile(
    r"(?:(?<![a-z])in\W+)?([kmgt]?hz|cm\W{0,2}1|1/cm|debye|(?<![a-z])db[mv]?|%|"
    r"(?:(?<=[(\[/])|(?<=/ ))d(?!\w))"
    r"(?![a-z])",
    re.IGNORECASE,
)
FREQUENCY = r"(rest|obs|observed|calc|calculated|line|molecular)?(freq|frequency|frequencies|f|nu)"
_GREEK = str.maketrans({"μ": "mu", "ν": "nu", "χ": "chi", "δ": "delta", "Δ": "Delta", "∆": "Delta"})
"""The last is the increment sign, which text copied from a PDF often has for Δ."""


@dataclass(frozen=True)
class Heading:
    text: str
    name: str
    """Only the letters and digits, without the unit: `mua` for both `mu_a_debye` and `μa (D)`."""
    unit: str

    @classmethod
    def of(cls, text: str) -> "Heading":
        plain = unicodedata.normalize("NFKC", html.unescape(re.sub(r"</?su[bp]>", "", text)))
        found = UNIT.search(plain)
        unit = found[1].lower() if found else ""
        plain = re.sub(r"[(\[][^(\[]*[)\]]\s*$", "", UNIT.sub("", plain))
        name = re.sub(r"[\W_]", "", plain.translate(_GREEK))
        return cls(text, name, "cm-1" if "cm" in unit else unit)

    def matches(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.name, re.IGNORECASE) is not None


def to_mhz(frequency: Floats, unit: str) -> Floats:
    """With no unit stated, take the one that puts the highest frequency in 1 GHz to 1 THz."""
    if unit in MHZ_PER_UNIT:
        return frequency * MHZ_PER_UNIT[unit]
    for factor in (1e3, 1.0, 1e-3, 1e-6):
        if 1e3 < frequency.max() * factor <= 1e6 + 3e6 * (factor == 1):
            return frequency * factor
    raise InputError(
        f"the unit of frequencies up to {frequency.max():g} is unclear. "
        "Name it in a heading, such as 'Frequency (MHz)'."
    )
