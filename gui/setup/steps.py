"""The list of the setup's steps, each with its answer so far and a mark for its state."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from chirpwise.gui.parts.table import Index
from chirpwise.gui.setup.marks import mark
from chirpwise.gui.theme import Tone, colours, translucent

_SUMMARY, _TONE = Qt.ItemDataRole.AccessibleDescriptionRole, Qt.ItemDataRole.UserRole
_MARGIN = 10


class Steps(QListWidget):
    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.addItems(titles)
        self.setAccessibleName("Steps")
        self.setItemDelegate(_Step(self))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 27))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def describe(self, step: int, summary: str, tone: Tone) -> None:
        self.item(step).setData(_SUMMARY, summary)
        self.item(step).setData(_TONE, tone)


class _Step(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * (option.fontMetrics.height() + _MARGIN))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, box, line = colours(), option.rect, option.fontMetrics.height()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.fillRect(box, translucent(c.accent, 0.3 if focused else 0.15))
            painter.fillRect(QRect(box.left(), box.top(), 3, box.height()), QColor(c.accent))
        spot = QRect(box.left() + _MARGIN, box.center().y() - line // 2, line, line)
        mark(index.data(_TONE) or "muted").paint(painter, spot)
        text = box.adjusted(line + 2 * _MARGIN, _MARGIN, -_MARGIN // 2, -_MARGIN)
        summary = option.fontMetrics.elidedText(
            index.data(_SUMMARY) or "", Qt.TextElideMode.ElideRight, text.width()
        )
        painter.setPen(c.muted)
        painter.drawText(text, Qt.AlignmentFlag.AlignBottom, summary)
        bold = QFont(option.font)
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(c.text)
        painter.drawText(text, Qt.AlignmentFlag.AlignTop, index.data())
        painter.restore()
