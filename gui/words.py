"""How the window writes numbers and names."""

from collections.abc import Sequence

from chirpwise.backend.arrays import Band
from chirpwise.backend.setup.loading import demo_path


def megahertz(frequency_mhz: float) -> str:
    return f"{frequency_mhz:,.3f} MHz"


def span(band_mhz: Band) -> str:
    return f"{band_mhz[0]:,.2f} to {band_mhz[1]:,.2f} MHz"


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def first_few(texts: Sequence[str], limit: int = 5, separator: str = ", ") -> str:
    """Keeps a message readable when it concerns hundreds of candidates or files."""
    rest = [f"and {len(texts) - limit} more"] if len(texts) > limit else []
    return separator.join([*texts[:limit], *rest])


def demo(name: str) -> str:
    """A demo's file opens with a comment that says what it shows."""
    first_line = demo_path(name).read_text(encoding="utf-8").partition("\n")[0]
    return f"{name}  –  {first_line.lstrip('# ')}"
