"""Opens the window. Qt is imported late, so that a missing library can be named first."""

import asyncio
import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from chirpwise.backend.errors import ChirpwiseError
from chirpwise.gui import libraries

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
"""Those that the system has take the same safe path as closing the window."""
_LARGE_LIBRARY_MODULES = 100
_DESKTOPS = {"WAYLAND_DISPLAY": "wayland", "DISPLAY": "xcb"}
_WITHOUT_DISPLAY = (
    "Start Chirpwise from a desktop or through `ssh -X`, or use `chirpwise run`, which needs none."
)


def launch(session_path: Path | None = None) -> None:
    """Show the window, with this session in it, and return once it has closed."""
    application = _linux_application() if sys.platform == "linux" else _application()

    from chirpwise.gui.tasks import event_loop

    with asyncio.Runner(loop_factory=lambda: event_loop(application)) as runner:
        runner.run(_show(session_path))


def main() -> None:
    """The launcher that opens no console. A file dropped on it arrives as its argument."""
    try:
        launch(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
    except ChirpwiseError as error:
        sys.exit(str(error))


async def _show(session_path: Path | None) -> None:
    from chirpwise.gui import theme
    from chirpwise.gui.window import MainWindow

    sys.setswitchinterval(0.001)  # drawing and the run's threads wait less for each other
    theme.follow_system()
    window = MainWindow()
    closed = asyncio.Event()
    window.closed.connect(closed.set)
    loop = asyncio.get_running_loop()
    for number in signal.Signals:
        if number.name in _ENDINGS:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(window.quit))
    window.show()
    _spare_libraries_from_collection()
    window.greet(session_path)
    await closed.wait()


def _spare_libraries_from_collection() -> None:
    """A full collection halts every thread, for many frames if it must walk all the libraries.

    So what is alive now is exempt, as is what survives the first one after a large library loads.
    That can keep the memory of the session open at the time, once for each such library.
    """
    modules = len(sys.modules)

    def freeze_again(phase: str, collection: dict[str, int]) -> None:
        nonlocal modules
        grown = len(sys.modules) > modules + _LARGE_LIBRARY_MODULES
        if grown and (phase, collection["generation"]) == ("stop", 2):
            modules = len(sys.modules)
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze_again)


def _application(*arguments: str) -> "QApplication":
    from PySide6.QtWidgets import QApplication

    application = QApplication(["chirpwise", *arguments])
    application.setApplicationName("Chirpwise")
    application.setQuitOnLastWindowClosed(False)
    return application


def _linux_application() -> "QApplication":
    """Qt aborts when no platform starts, so it is given "minimal" as a last resort."""
    if libraries.missing(libraries.FOR_QT):
        lacking = libraries.missing(libraries.FOR_QT | libraries.FOR_X11)
        raise ChirpwiseError(libraries.advice(lacking))

    from PySide6.QtCore import QLoggingCategory

    desktops = [name for variable, name in _DESKTOPS.items() if os.environ.get(variable)]
    wanted = os.environ.get("QT_QPA_PLATFORM") or ";".join(desktops)
    if not wanted:
        raise ChirpwiseError(f"There is no display: DISPLAY is not set. {_WITHOUT_DISPLAY}")
    QLoggingCategory.setFilterRules("qt.qpa.*=false")  # Qt blames xcb-cursor for every failure
    application = _application("-platform", f"{wanted};minimal")
    if application.platformName() != "minimal":
        return application
    if lacking := libraries.missing(libraries.FOR_X11):
        raise ChirpwiseError(libraries.advice(lacking))
    names = [name for name in ("QT_QPA_PLATFORM", *_DESKTOPS) if os.environ.get(name)]
    settings = ", ".join(f"{name}={os.environ[name]}" for name in names)
    raise ChirpwiseError(f"The display does not answer ({settings}). {_WITHOUT_DISPLAY}")
