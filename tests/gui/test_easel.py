from PySide6.QtCore import QTimer

from chirpwise.gui.panels.panel import Panel


async def test_panels_on_screen_draw_once_each_with_other_events_between(user, monkeypatch):
    shown = await user.until(lambda: [p.title for p in user.docks.docks if p.on_screen])
    happened = []

    def draw(panel):
        happened.append(panel.title)
        QTimer.singleShot(0, lambda: happened.append("event"))

    monkeypatch.setattr(Panel, "draw_now", draw)
    for _ in range(3):
        user.window.bench.changed.emit()
    await user.until(lambda: happened.count("event") >= len(shown))
    assert len(shown) == 4
    assert happened == [each for title in shown for each in (title, "event")]
