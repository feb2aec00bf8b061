"""The editors that hold other editors: tuples, lists, mappings, models and unions of models."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from chirpwise.gui.form.editors import ChoiceEditor, Editor, Location
from chirpwise.gui.form.fields import Look


def _column(owner: QWidget, *widgets: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


class TupleEditor(Editor):
    """A fixed number of values side by side, such as the two ends of a band."""

    def __init__(self, look: Look, items: Sequence[Editor], *, optional: bool = False) -> None:
        super().__init__(look)
        self._items = items
        self._optional = optional
        widgets: list[QWidget] = []
        for position, item in enumerate(items):
            if label := look.labels.get(position) or look.labels.get(str(position)):
                widgets.append(QLabel(label))
                item.input.setAccessibleName(f"{look.label} {label}")
            widgets.append(item)
            item.changed.connect(self.changed)
            item.notice = self.notice  # one place for complaints, at the end of the row
        self.lay_out_row(*widgets)
        self.input = items[0].input
        self.setFocusProxy(self.input)

    def item(self, position: int) -> Editor:
        return self._items[position]

    def value(self) -> tuple[Any, ...] | None:
        values = tuple(item.value() for item in self._items)
        return None if self._optional and all(value is None for value in values) else values

    def set_value(self, value: Any) -> None:
        for item, each in zip(self._items, value or [None] * len(self._items), strict=True):
            item.set_value(each)


class ListEditor(Editor):
    """Any number of values, one a row."""

    def __init__(self, look: Look, make_item: Callable[[], Editor]) -> None:
        super().__init__(look)
        self._make_item = make_item
        self._rows: dict[Editor, QWidget] = {}
        self.input = add = QPushButton("Add", autoDefault=False)
        add.setAccessibleName(f"Add to {look.label}")
        add.clicked.connect(self._add_empty)
        last = QHBoxLayout()
        last.addWidget(add)
        last.addWidget(self.notice, 100)
        last.addStretch(1)
        self._layout = _column(self)
        self._layout.addLayout(last)
        self.setFocusProxy(add)
        self.setToolTip(look.tooltip)

    def parts(self) -> Mapping[int | str, Editor]:
        return dict(enumerate(self._rows))

    def value(self) -> Any:
        return [item.value() for item in self._rows]

    def set_value(self, value: Any) -> None:
        for item in list(self._rows):
            self._remove(item)
        for each in value or ():
            self._add().set_value(each)

    def _add_empty(self) -> None:
        self._add().setFocus()
        self.changed.emit()

    def _add(self) -> Editor:
        item, row = self._make_item(), QWidget()
        remove = QPushButton("Remove", autoDefault=False)
        remove.clicked.connect(lambda: self._remove(item))
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(item, 1)
        layout.addWidget(remove, 0, Qt.AlignmentFlag.AlignTop)
        self._layout.insertWidget(len(self._rows), row)
        self._rows[item] = row
        item.changed.connect(self.changed)
        # A new widget is last in the window's tab order; move this row's to before Add.
        before = self.input.previousInFocusChain() or self
        for widget in row.findChildren(QWidget):
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.window() is self.window():
                QWidget.setTabOrder(before, widget)
                before = widget
        return item

    def _remove(self, item: Editor) -> None:
        row = self._rows.pop(item)
        row.hide()
        row.deleteLater()
        self.changed.emit()


class MappingEditor(ListEditor):
    """A list whose items are pairs of key and value."""

    def complain(self, location: Location, message: str) -> None:
        """Pydantic locates an error by its key, and the rows go by position."""
        keys = [item.value()[0] for item in self._rows]
        known = bool(location) and location[0] in keys
        super().complain((keys.index(location[0]),) if known else (), message)

    def value(self) -> Any:
        pairs = super().value()
        if len(mapping := dict(pairs)) < len(pairs):
            self.complain((), "A name is given twice.")
        return mapping

    def set_value(self, value: Any) -> None:
        super().set_value((value or {}).items())


class ModelEditor(Editor):
    """A model's fields, one a row. Those without an editor keep the value last set."""

    is_wide = True

    def __init__(self, look: Look, model: type[BaseModel], editors: Mapping[str, Editor]) -> None:
        super().__init__(look)
        self._model = model
        self._editors = dict(editors)
        self._values: dict[str, Any] = {}
        self.labels: list[QLabel] = []
        self.input = QGroupBox(look.label) if look.label else QWidget()
        self.form = QFormLayout(self.input)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        if not look.label:
            self.form.setContentsMargins(0, 0, 0, 0)
        for editor in editors.values():
            editor.changed.connect(self.changed)
            if editor.is_wide:
                self.form.addRow(editor)
            else:
                label = QLabel(editor.look.label)
                label.setToolTip(editor.look.tooltip)
                self.form.addRow(label, editor)
                self.labels.append(label)
        _column(self, self.input, self.notice)
        self.set_value(None)

    def parts(self) -> Mapping[int | str, Editor]:
        return {name: editor for name, editor in self._editors.items() if not editor.isHidden()}

    def editor(self, name: str) -> Editor:
        return self._editors[name]

    def value(self) -> dict[str, Any]:
        return self._values | {str(name): part.value() for name, part in self.parts().items()}

    def set_value(self, value: Any) -> None:
        self._values = dict(self._model.model_construct() if value is None else value)
        for name, editor in self._editors.items():
            editor.set_value(self._values.get(name))


class OptionalEditor(Editor):
    """A tick box that shows a larger editor. Unticked, the value is None."""

    is_wide = True
    input: QCheckBox

    def __init__(self, look: Look, inner: Editor) -> None:
        super().__init__(look)
        self._inner = inner
        self.input = QCheckBox(look.label)
        self.input.setToolTip(look.tooltip)
        self.input.toggled.connect(inner.setVisible)
        self.input.toggled.connect(self.changed)
        inner.changed.connect(self.changed)
        _column(self, self.input, inner, self.notice)
        inner.setContentsMargins(24, 0, 0, 0)
        inner.hide()

    def parts(self) -> Mapping[int | str, Editor]:
        return self._inner.parts() if self.input.isChecked() else {}

    def value(self) -> Any:
        return self._inner.value() if self.input.isChecked() else None

    def set_value(self, value: Any) -> None:
        self.input.setChecked(value is not None)
        self._inner.set_value(value)


class UnionEditor(Editor):
    """A choice among models that one literal field, the tag, tells apart."""

    is_wide = True

    def __init__(
        self, look: Look, tag: str, choice: ChoiceEditor, editors: Mapping[str, Editor]
    ) -> None:
        super().__init__(look)
        self._tag, self._choice, self._editors = tag, choice, editors
        self.input = choice.input
        box = QGroupBox(look.label) if look.label else QWidget()
        layout = QVBoxLayout(box)
        for editor in (choice, *editors.values()):
            layout.addWidget(editor)
            editor.changed.connect(self.changed)
        choice.changed.connect(self._show_chosen)
        _column(self, box, self.notice)
        self.set_value(None)

    def parts(self) -> Mapping[int | str, Editor]:
        return self._chosen().parts()

    def complain(self, location: Location, message: str) -> None:
        """Pydantic puts the tag before the location of an error in a tagged union."""
        tagged = bool(location) and location[0] in self._editors
        super().complain(location[1:] if tagged else location, message)

    def value(self) -> Any:
        return self._chosen().value() | {self._tag: self._choice.value()}

    def set_value(self, value: Any) -> None:
        self._choice.set_value(getattr(value, self._tag, next(iter(self._editors))))
        self._chosen().set_value(value)

    def _chosen(self) -> Editor:
        return self._editors[self._choice.value()]

    def _show_chosen(self) -> None:
        for editor in self._editors.values():
            editor.setVisible(editor is self._chosen())
