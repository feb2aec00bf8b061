"""A sortable table of records, which formats only the rows that are on screen."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar, cast

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from chirpwise.gui.theme import Tone, colours, plain, translucent

Row = TypeVar("Row")
Index: TypeAlias = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Column(Generic[Row]):
    title: str
    value: Callable[[Row], Any]
    """What the column sorts by. None leaves the cell empty."""
    text: str | Callable[[Row], str] = ""
    """A format for numbers, or a function of the row. Without one, the value is text."""
    sample: str = ""
    """A cell as wide as any, for the width. Without one, the column takes the room that is left."""
    tip: str = ""
    tone: Callable[[Row], Tone] | None = None
    bar: bool = False
    """Whether the value, from 0 to 1, is also drawn as a bar."""

    def cell(self, row: Row) -> str:
        if callable(self.text):
            return self.text(row)
        value = self.value(row)
        return "" if value is None else format(value, self.text)


class _Model(QAbstractTableModel, Generic[Row]):
    def __init__(self, columns: Sequence[Column[Row]]) -> None:
        super().__init__()
        self.columns = list(columns)
        self.rows: list[Row] = []

    def replace(self, rows: list[Row]) -> None:
        """Unlike a reset, this leaves the view scrolled to where it was."""
        old, new = len(self.rows), len(rows)
        if new > old:
            self.beginInsertRows(_ROOT, old, new - 1)
            self.rows = rows
            self.endInsertRows()
        elif new < old:
            self.beginRemoveRows(_ROOT, new, old - 1)
            self.rows = rows
            self.endRemoveRows()
        self.rows = rows

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        column = self.columns[section]
        return {_TEXT: column.title, _TIP: column.tip or None, _ALIGN: _side(column)}.get(role)

    def data(self, index: Index, role: int = 0) -> object:
        if role not in _ROLES:
            return None
        column, row = self.columns[index.column()], self.rows[index.row()]
        if role == _ALIGN:
            return _side(column)
        if role == _COLOUR:
            return QColor(getattr(colours(), column.tone(row))) if column.tone else None
        return column.cell(row) if role == _TEXT else plain(column.cell(row))


_ROLES = _TEXT, _TIP, _ALIGN, _COLOUR = [
    int(role)
    for role in (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.ForegroundRole)
]
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def _side(column: Column[Row]) -> int:
    return _RIGHT if column.text else _LEFT


class _Bar(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = cast("_Model[object]", index.model())
        bar = option.rect.adjusted(0, 2, 0, -2)
        share = model.columns[index.column()].value(model.rows[index.row()]) or 0
        bar.setWidth(round(bar.width() * share))
        if bar.width() and not option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(bar, translucent(colours().accent, 0.25))


class Table(QTableView, Generic[Row]):
    """The rows that the user picked stay picked as rows change, known by their `key`."""

    picked = Signal(object)

    def __init__(
        self, name: str, columns: Sequence[Column[Row]], key: Callable[[Row], Hashable]
    ) -> None:
        super().__init__()
        self._model = _Model(columns)
        self._key = key
        self._given: Sequence[Row] = ()
        self._picked: set[Hashable] = set()
        self._arranging = False
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._set_up_header(columns)
        self.selectionModel().selectionChanged.connect(self._announce)

    @property
    def rows(self) -> Sequence[Row]:
        """In the order shown."""
        return self._model.rows

    def selected(self) -> list[Row]:
        parts = self.selectionModel().selection().toList()
        places = {place for part in parts for place in range(part.top(), part.bottom() + 1)}
        return [self.rows[place] for place in sorted(places)]

    def unpick(self) -> None:
        """Unlike `clearSelection`, this also forgets a picked row that is now absent."""
        self.clearSelection()
        if self._picked:
            self._announce()

    def show_rows(self, rows: Sequence[Row]) -> None:
        """They keep this order until the user sorts by a column."""
        self._given = rows
        self._arrange()

    def retitle(self, index: int, column: Column[Row]) -> None:
        if self._model.columns[index] is not column:
            self._model.columns[index] = column
            self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, index, index)

    def _set_up_header(self, columns: Sequence[Column[Row]]) -> None:
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._arrange)
        advance = self.fontMetrics().horizontalAdvance
        for index, column in enumerate(columns):
            if column.bar:
                self.setItemDelegateForColumn(index, _Bar(self))
            if column.sample:
                header.resizeSection(index, max(advance(column.sample), advance(column.title)) + 14)
            else:
                header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)

    def _arrange(self) -> None:
        rows, header = list(self._given), self.horizontalHeader()
        if header.sortIndicatorSection() >= 0:
            value = self._model.columns[header.sortIndicatorSection()].value
            filled = [row for row in rows if value(row) is not None]
            filled.sort(
                key=value, reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            )
            rows = filled + [row for row in rows if value(row) is None]
        self._arranging = True
        self._model.replace(rows)
        if self._picked:
            self._find_picked()
        self._arranging = False
        self.viewport().update()

    def _find_picked(self) -> None:
        wanted = QItemSelection()
        for place, row in enumerate(self.rows):
            if self._key(row) in self._picked:
                wanted.select(*[self._model.index(place, 0)] * 2)
        flag = QItemSelectionModel.SelectionFlag
        self.selectionModel().select(wanted, flag.ClearAndSelect | flag.Rows)

    def _announce(self) -> None:
        if not self._arranging:
            rows = self.selected()
            self._picked = set(map(self._key, rows))
            self.picked.emit(rows)
