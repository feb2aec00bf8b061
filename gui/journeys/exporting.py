"""Files to take away: reports, tables, pictures and a desktop shortcut."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from chirpwise.backend.errors import InputError
from chirpwise.backend.export import EXPORTS, export, export_all
from chirpwise.gui import shortcut, tasks
from chirpwise.gui.bench import Bench
from chirpwise.gui.docks import Docks
from chirpwise.gui.panels.panel import Panel
from chirpwise.gui.parts.plot import Plot

_PICTURE_SCALE = 3


async def export_one(bench: Bench, kind: str) -> None:
    if not (snapshot := bench.live):
        return
    about, candidate = EXPORTS[kind], next(iter(snapshot.view.evidence), None)
    suggestion = bench.folder / f"{snapshot.path.stem} {about.stem}{about.suffixes[0]}"
    title = f"Export: {about.label}"
    if path := await tasks.choose_new_file(
        bench.window, title, suggestion, about.label, about.suffixes[1:]
    ):
        await tasks.with_progress(
            bench.window,
            f"Writing {path.name}",
            lambda progress: export(
                snapshot.path, path, kind, candidate=candidate, overwrite=True, progress=progress
            ),
        )
        bench.done.emit(f"Wrote {path}")


async def export_everything(bench: Bench) -> None:
    title = "Export Everything to a Folder"
    if (snapshot := bench.live) and (parent := await tasks.choose_folder(bench.window, title)):
        folder = tasks.unused(parent, snapshot.path.stem)
        await tasks.with_progress(
            bench.window,
            f"Writing to {folder}",
            lambda progress: export_all(snapshot.path, folder, progress=progress),
        )
        bench.done.emit(f"Wrote {folder}")


async def save_picture(bench: Bench, docks: Docks, panel: Panel) -> None:
    """The plot as it is on screen, with its zoom, at three times the resolution."""
    docks.go_to(panel)
    plot = panel.findChild(Plot)
    if not (plot and bench.live) or panel.empty:
        raise InputError(f"{panel.title} has no plot to save yet.")
    image = QImage(plot.size() * _PICTURE_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PICTURE_SCALE)
    QWidget.render(plot, image)
    suggestion = bench.folder / f"{bench.live.path.stem} {panel.title.lower()}.png"
    if path := await tasks.choose_new_file(bench.window, "Save the Plot", suggestion, "Picture"):
        if path.suffix.lower() != ".png":
            raise InputError(f"{path.name} was not written. Give it a name that ends in .png.")
        if not await tasks.off_thread(lambda: image.save(str(path))):
            raise InputError(f"{path} could not be written. Choose another folder.")
        bench.done.emit(f"Wrote {path}")


async def create_shortcut(bench: Bench) -> None:
    desktop = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DesktopLocation))
    path = await tasks.off_thread(lambda: shortcut.create_shortcut(desktop))
    tasks.tell(bench.window, f"Created {path}")
