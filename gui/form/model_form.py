"""The form, and the choice of an editor for each type."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from chirpwise.backend.errors import InputError
from chirpwise.gui.form.editors import (
    ChoiceEditor,
    Editor,
    NumberEditor,
    PathEditor,
    SwitchEditor,
    TextEditor,
)
from chirpwise.gui.form.fields import Look, complaint, in_words, look_of
from chirpwise.gui.form.groups import (
    ListEditor,
    MappingEditor,
    ModelEditor,
    OptionalEditor,
    TupleEditor,
    UnionEditor,
)
from chirpwise.gui.form.numbers import parse_float, parse_int

Model = TypeVar("Model", bound=BaseModel)
Special: TypeAlias = Mapping[str | tuple[type[BaseModel], str], Callable[[Look], Editor]]


class ModelForm(QWidget, Generic[Model]):
    """Edits a model, and checks it with the model's own rules at every keystroke.

    It shows `fields` in that order, or else all but `exclude`. A field that is not shown keeps
    the value last set. `editors` makes the editors of fields whose usual one will not do:
    its key is the name of one of the model's fields, or a nested model and a name.
    """

    changed = Signal()

    def __init__(
        self,
        model: type[Model],
        value: Model | None = None,
        *,
        fields: Sequence[str] | None = None,
        exclude: Collection[str] = (),
        editors: Special | None = None,
    ) -> None:
        super().__init__()
        self._model = model
        self._value: Model | None = None
        names = [name for name in fields or model.model_fields if name not in exclude]
        special: Special = {
            (model, key) if isinstance(key, str) else key: make
            for key, make in (editors or {}).items()
        }
        self._root = _model_editor(special, Look(""), model, names)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._root)
        self._root.changed.connect(self._edited)
        self.set_value(value)

    def value(self) -> Model:
        if self._value is None:
            raise InputError(" ".join(self.problems()))
        return self._value

    def problems(self) -> list[str]:
        return list(self._root.complaints())

    def set_value(self, value: Model | None) -> None:
        """Show `value`, or the defaults, without emitting `changed`."""
        with QSignalBlocker(self._root):
            self._root.set_value(value)
        self._check()

    def editor(self, path: str) -> Editor:
        """The editor of a field; dots lead into the nested models that are shown."""
        first, *rest = path.split(".")
        editor = self._root.editor(first)
        for step in rest:
            editor = editor.parts()[int(step) if step.isdigit() else step]
        return editor

    def set_field_visible(self, name: str, visible: bool) -> None:
        self._root.form.setRowVisible(self._root.editor(name), visible)
        self._check()

    def align_with(self, other: "ModelForm[Any]") -> None:
        """Make the labels of two forms equally wide, so that one above the other they look one."""
        labels = [label for form in (self, other) for label in form._root.labels]
        width = max(label.sizeHint().width() for label in labels)
        for label in labels:
            label.setMinimumWidth(width)

    def _edited(self) -> None:
        self._check()
        self.changed.emit()

    def _check(self) -> None:
        self._root.clear_complaints()
        try:
            value = self._model.model_validate(self._root.value())
        except ValidationError as invalid:
            value = None
            for error in invalid.errors():
                self._root.complain(error["loc"], complaint(error))
        self._value = None if self.problems() else value


def _model_editor(
    special: Special, look: Look, model: type[BaseModel], names: Sequence[str]
) -> ModelEditor:
    editors = {}
    for name in names:
        info = model.model_fields[name]
        make = special.get((model, name), partial(_editor, special, info.annotation))
        editors[name] = make(look_of(name, info))
    return ModelEditor(look, model, editors)


def _editor(special: Special, annotation: Any, look: Look, *, optional: bool = False) -> Editor:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _editor(special, arguments[0], look, optional=optional)
    if origin in (Union, UnionType) and NoneType in arguments:
        others = tuple(each for each in arguments if each is not NoneType)
        return _editor(special, Union[others], look, optional=True)  # noqa: UP007
    if origin is Union and all(get_origin(each) is Literal for each in arguments):
        annotation = Literal[tuple(value for each in arguments for value in get_args(each))]
    if editor := _scalar_editor(annotation, look, optional=optional):
        return editor
    if origin is tuple and Ellipsis not in arguments:
        inner = Look(look.label, labels=look.labels, placeholder=look.placeholder)
        items = [_editor(special, each, inner, optional=optional) for each in arguments]
        return TupleEditor(look, items, optional=optional)
    if optional:
        return OptionalEditor(look, _group_editor(special, annotation, replace(look, label="")))
    return _group_editor(special, annotation, look)


def _scalar_editor(annotation: Any, look: Look, *, optional: bool) -> Editor | None:
    if annotation in (int, float):
        parse = parse_int if annotation is int else parse_float
        return NumberEditor(look, parse, optional=optional)
    if annotation in (str, Path):
        return (TextEditor if annotation is str else PathEditor)(look, optional=optional)
    if annotation is bool and not optional:
        return SwitchEditor(look)
    if get_origin(annotation) is not Literal:
        return None
    choices = {each: look.labels.get(each, str(each)) for each in get_args(annotation)}
    return ChoiceEditor(
        look, {None: look.placeholder or "not set"} | choices if optional else choices
    )


def _group_editor(special: Special, annotation: Any, look: Look) -> Editor:
    origin, arguments = get_origin(annotation), get_args(annotation)
    item_look = replace(look, label="", tooltip="")
    if origin in (Union, UnionType):
        return _union_editor(special, arguments, look)
    if origin is None:
        return _model_editor(special, look, annotation, list(annotation.model_fields))
    if len(arguments) == 2 and Ellipsis not in arguments:
        pair = tuple.__class_getitem__(arguments)
        return MappingEditor(look, lambda: _editor(special, pair, item_look))
    return ListEditor(look, lambda: _editor(special, arguments[0], item_look))


def _union_editor(special: Special, models: Sequence[type[BaseModel]], look: Look) -> Editor:
    tag, info = next(
        (name, info)
        for name, info in models[0].model_fields.items()
        if get_origin(info.annotation) is Literal and all(name in m.model_fields for m in models)
    )
    editors = {
        value: _model_editor(
            special, Look(""), model, [name for name in model.model_fields if name != tag]
        )
        for model in models
        for value in get_args(model.model_fields[tag].annotation)
    }
    choices = {value: look.labels.get(value, in_words(value)) for value in editors}
    return UnionEditor(look, tag, ChoiceEditor(look_of(tag, info), choices), editors)
