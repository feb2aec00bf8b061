"""Settings as commented TOML: the base of every settings model, and its way in and out."""

import difflib
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import tomlkit
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.items import AoT, Table

from chirpwise.backend.drafts import draft_of
from chirpwise.backend.errors import InputError

MAX_FILE_BYTES = 2_000_000
_COMMENT_WIDTH = 88

Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    """A group of settings. Each field's description is its TOML comment and its tooltip."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def to_toml(settings: BaseModel, heading: str = "") -> str:
    """Every setting under its description. TOML has no null, so one left unset is commented out."""
    document = tomlkit.document()
    _comment(document, heading)
    _fill(document, settings)
    return tomlkit.dumps(document).lstrip("\n")


def from_toml(model: type[Model], text: str, source: str) -> Model:
    """Parse and check `text`. `source` names it in the error, which lists all its problems."""
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{source} is not valid TOML: {error}. Numbers take a decimal point, true and false "
            "are in lower case, text goes in quotes, and a Windows path goes in 'single quotes'."
        ) from error
    return validate(model, values, source)


def read_toml(model: type[Model], path: Path) -> Model:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES / 1e6:g} MB: it is no settings file.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return from_toml(model, text, str(path))


def write_toml(settings: BaseModel, path: Path, heading: str = "") -> None:
    """Replace `path` in one step, so that a failed write leaves the old settings whole."""
    with draft_of(path) as draft:
        draft.write_text(to_toml(settings, heading), encoding="utf-8")


def validate(model: type[Model], values: Mapping[str, Any], source: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        names = sorted(set(_names(model)))
        faults = [_problem(details, names) for details in error.errors() if _meaningful(details)]
        raise InputError(listing(f"{source} cannot be used", faults)) from error


def listing(headline: str, faults: list[str]) -> str:
    if len(faults) == 1:
        return f"{headline}: {faults[0]}"
    return "\n".join([f"{headline}:", *(f"  - {fault}" for fault in faults)])


def _meaningful(details: ErrorDetails) -> bool:
    """Where either a name or a table will do, it is no fault of a table that it is no name."""
    return details["loc"][-1:] != ("constrained-str",) or not isinstance(details["input"], dict)


def _names(annotation: Any, section: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The place of every setting in a model, through its unions and lists."""
    for member in get_args(annotation):
        yield from _names(member, section)
    for name, field in getattr(annotation, "model_fields", {}).items():
        yield (*section, name)
        yield from _names(field.annotation, (*section, name))


def _place(details: ErrorDetails, names: list[tuple[str, ...]]) -> str:
    """As the file has it, without the steps by which pydantic tells a union's members apart."""
    place = ""
    keys: tuple[str, ...] = ()
    for index, step in enumerate(details["loc"], 1):
        if isinstance(step, int):
            place += f"[{step + 1}]"
        elif (*keys, step) in names or index == len(details["loc"]):
            place, keys = f"{place}.{step}", (*keys, step)
    return place.lstrip(".")


def _meant(place: str, names: list[tuple[str, ...]]) -> str:
    """The likeliest setting for one that is misspelt or under the wrong section."""
    close = difflib.get_close_matches(place.split(".")[-1].lower(), {name[-1] for name in names}, 1)
    others = [".".join(name) for name in names if name[-1] in close and ".".join(name) != place]
    if not others:
        return "check its spelling and its section"
    *section, key = difflib.get_close_matches(place, others, 1, 0)[0].split(".")
    where = f"under [{'.'.join(section)}]" if section else "above the first section"
    return f"did you mean {key}, {where}?"


def _problem(details: ErrorDetails, names: list[tuple[str, ...]]) -> str:
    """One line, led by the setting's dotted name."""
    where = _place(details, names)
    if details["type"] == "extra_forbidden":
        what = f"there is no such setting; {_meant(where, names)}"
    elif details["type"] == "missing":
        what = "this setting is required"
    elif details["type"] == "value_error":
        what = details["msg"].removeprefix("Value error, ")
    else:
        given = textwrap.shorten(repr(details["input"]), 60)
        rule = (
            details["msg"].removeprefix("Input ").replace("a valid tuple", "a list in [brackets]")
        )
        what = f"{rule.replace('Tuple', 'the list')}, not {given}"
    return f"{where}: {what}" if where else what


def _comment(table: Table | tomlkit.TOMLDocument, text: str | None) -> None:
    for line in textwrap.wrap(text or "", _COMMENT_WIDTH):
        table.add(tomlkit.comment(line))


def _fill(table: Table | tomlkit.TOMLDocument, settings: BaseModel) -> None:
    """Plain values go first, because in TOML whatever follows a header belongs to it."""
    plain = settings.model_dump(mode="json", exclude_none=True)
    nested: dict[str, Table | AoT] = {}
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if isinstance(value, BaseModel):
            nested[name] = _table(value, field.description)
        elif isinstance(value, tuple | list) and value and isinstance(value[0], BaseModel):
            nested[name] = tables = tomlkit.aot()
            for index, entry in enumerate(value):
                tables.append(_table(entry, None if index else field.description))
        else:
            _comment(table, field.description)
            if value is None:
                table.add(tomlkit.comment(f"{name} ="))
            else:
                table.add(name, _inline(plain[name]))
    for name, entry in nested.items():
        table.add(name, entry)


def _table(settings: BaseModel, description: str | None) -> Table:
    table = tomlkit.table(is_super_table=False)
    _comment(table, description)
    _fill(table, settings)
    table.add(tomlkit.nl())
    return table


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table
