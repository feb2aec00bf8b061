"""What a form says about a field: its label, unit, tooltip and complaints."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from chirpwise.gui.form.numbers import format_number

_UNITS = {
    "gs_s": "GS/s", "gsps": "GS/s", "m_s": "m/s",
    "ghz": "GHz", "mhz": "MHz", "khz": "kHz", "hz": "Hz", "ppm": "ppm",
    "s": "s", "ms": "ms", "us": "µs", "ns": "ns",
    "k": "K", "debye": "D", "dbm": "dBm", "db": "dB", "v": "V", "mv": "mV", "percent": "%",
}  # fmt: skip
_ACRONYMS = {"awg", "fid", "if", "lo", "rf", "visa"}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


@dataclass(frozen=True)
class Look:
    """How a field is presented."""

    label: str
    unit: str = ""
    tooltip: str = ""
    labels: Mapping[Any, str] = field(default_factory=dict)
    """What to call the values of a literal, or the items of a fixed tuple by position."""
    placeholder: str = ""
    """What leaving an optional field empty means."""


def look_of(name: str, info: FieldInfo) -> Look:
    """The unit comes from the name's suffix; `json_schema_extra` may override or add to it."""
    suffix = next((suffix for suffix in _UNITS if name.endswith(f"_{suffix}")), "")
    extra = cast(dict[str, Any], info.json_schema_extra or {})
    limits = " and ".join(
        f"{words} {format_number(getattr(rule, key))}"
        for rule in info.metadata
        for key, words in _BOUNDS.items()
        if getattr(rule, key, None) is not None
    )
    sentences = (info.description, limits and f"Must be {limits}.")
    return Look(
        label=info.title or in_words(name.removesuffix(f"_{suffix}")),
        unit=extra.get("unit", _UNITS.get(suffix, "")),
        tooltip=as_tooltip(" ".join(filter(None, sentences))),
        labels=extra.get("labels", {}),
        placeholder=extra.get("placeholder", ""),
    )


def in_words(name: str) -> str:
    words = " ".join(word.upper() if word in _ACRONYMS else word for word in name.split("_"))
    return words[:1].upper() + words[1:]


def as_tooltip(text: str) -> str:
    """Qt wraps a tooltip only if it is rich text, in which the text itself must stay plain."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def complaint(error: ErrorDetails) -> str:
    """One of pydantic's errors as a sentence for someone who has not heard of pydantic."""
    context = error.get("ctx", {})
    for key, words in _BOUNDS.items():
        if key in context:
            return f"Must be {words} {format_number(context[key])}."
    if error["type"] in ("missing", "string_too_short"):
        return "This is needed."
    message = str(context.get("error", error["msg"])).replace("Input should", "Must")
    return message[:1].upper() + message[1:].removesuffix(".") + "."
