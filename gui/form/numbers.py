"""Numbers as people type them, and as a form shows them again without losing a digit."""

import math
import re
from decimal import Decimal, InvalidOperation

from chirpwise.backend.errors import InputError

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*([.,]\d*)?")
_SPACED = re.compile(r"(?<=\d)[\s'’_](?=\d{3}(?!\d))")
_THIN_SPACE = "\N{NARROW NO-BREAK SPACE}"


def parse_float(text: str) -> float:
    """Takes a decimal point or comma, and refuses `65,000`, which is 65 to half the world."""
    return float(_parse(text, whole=False))


def parse_int(text: str) -> int:
    """A count has no decimals, so `1,000` and `1.000` are both a thousand. `5e7` works too."""
    number = _parse(text, whole=True)
    if number != number.to_integral_value():
        raise InputError("Enter a whole number.")
    return int(number)


def format_number(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    if isinstance(number, int):
        return f"{number:_}".replace("_", _THIN_SPACE) if abs(number) >= 100_000 else str(number)
    return repr(float(number)).removesuffix(".0")


def _parse(text: str, *, whole: bool) -> Decimal:
    text = _SPACED.sub("", text.strip().replace("−", "-"))
    if not text:
        raise InputError("Enter a number.")
    if grouped := _GROUPED.fullmatch(text):
        mark, more_groups, decimals = grouped.groups()
        if decimals and decimals[0] == mark:
            raise InputError("This is not a number.")
        if whole or more_groups or decimals:
            text = text.replace(mark, "")
        elif mark == ",":
            raise InputError(f"Type {text.replace(',', '')} or {text.replace(',', '.')}.")
    try:
        number = Decimal(text.replace(",", "."))
    except InvalidOperation:
        raise InputError("This is not a number.") from None
    if not number.is_finite() or not math.isfinite(number):
        raise InputError("Enter a finite number.")
    return number
