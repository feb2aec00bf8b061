"""Every command in the menu bar, with its keys and the states in which it can be given."""

from functools import partial
from importlib.metadata import version

from PySide6.QtWidgets import QMenu, QMenuBar

from chirpwise.backend.export import EXPORTS
from chirpwise.backend.run import State
from chirpwise.backend.session import recent_sessions
from chirpwise.backend.setup.loading import demo_names
from chirpwise.gui import tasks, words
from chirpwise.gui.bench import Bench
from chirpwise.gui.commands import Commands, Condition
from chirpwise.gui.docks import Docks
from chirpwise.gui.journeys import exporting, opening, steering
from chirpwise.gui.parts.plot import Plot

_PLOT_KEYS = """In the spectrum, the heatmap and the noise map:

Wheel, + or −: zoom
Drag, Left or Right: move
Up or Down: magnify the spectrum's weak lines
Double-click or Home: show the whole band
Right-click or the Menu key: measure or mask

Click a row of evidence or a peak to zoom to it."""


def _is_open(bench: Bench) -> bool:
    return bench.live is not None


def _writable(bench: Bench) -> bool:
    return bench.writable


def _measures(bench: Bench) -> bool:
    return bench.can_measure


def _in(*states: State) -> Condition:
    return lambda bench: bench.live and bench.live.state in states


def _can_go_on(bench: Bench) -> bool:
    return bool(bench.can_measure and _in(State.READY, State.PAUSED)(bench))


def _can_stop(bench: Bench) -> bool:
    live = bench.live
    return bool(live and (live.state.active or live.state is State.PAUSED or live.task))


def fill(bar: QMenuBar, commands: Commands, docks: Docks) -> None:
    _file(bar.addMenu("&File"), commands, docks)
    _run(bar.addMenu("&Run"), commands, docks)
    _session(bar.addMenu("&Session"), commands, docks)
    _view(bar.addMenu("&View"), commands, docks)
    _help(bar.addMenu("&Help"), commands)
    commands.enable()


def _file(menu: QMenu, commands: Commands, docks: Docks) -> None:
    add = partial(commands.add, menu)
    add("&New…", opening.new, "Ctrl+N", icon="new", tip="Set up a session")
    add("Repea&t Setup…", opening.repeat, "Ctrl+Shift+N")
    demos = menu.addMenu("Run a &Demo")
    demos.aboutToShow.connect(lambda: _list_demos(demos, commands))
    menu.addSeparator()
    add("&Open…", opening.choose, "Ctrl+O", icon="open", tip="Open a session or recorded spectra")
    recent = menu.addMenu("Open &Recent")
    recent.aboutToShow.connect(lambda: _list_recent(recent, commands))
    add("&Judge Recorded Spectra…", opening.judge, "Ctrl+Shift+O")
    menu.addSeparator()
    add("Save &As…", opening.save_as, "Ctrl+Shift+S", _is_open)
    report = partial(exporting.export_one, kind="report")
    add("Re&port…", report, "Ctrl+E", _is_open, icon="report", tip="Write an HTML or PDF report")
    _exports(menu.addMenu("&Export"), commands, docks)
    menu.addSeparator()
    add("&Close Session", opening.close_session, "Ctrl+W", _is_open)
    menu.addAction("&Quit", "Ctrl+Q", lambda: docks.window().close())


def _exports(menu: QMenu, commands: Commands, docks: Docks) -> None:
    commands.add(menu, "&Everything…", exporting.export_everything, when=_is_open)
    menu.addSeparator()
    for kind, about in EXPORTS.items():
        job = partial(exporting.export_one, kind=kind)
        commands.add(menu, f"{about.label}…", job, when=_is_open)
    menu.addSeparator()
    shown = menu.addMenu("Plot as &Shown")
    for panel in docks.docks:
        if panel.findChild(Plot):
            shown.addAction(f"{panel.title}…", partial(docks.picture_wanted.emit, panel))
    docks.picture_wanted.connect(
        lambda panel: commands.begin(partial(exporting.save_picture, docks=docks, panel=panel))
    )


def _run(menu: QMenu, commands: Commands, docks: Docks) -> None:
    add, plot = partial(commands.add, menu), docks.spectrum.plot
    add(
        "&Start",
        opening.start,
        "F5",
        lambda bench: not bench.run or _can_go_on(bench),
        icon="start",
        tip="Measure until there is a verdict",
    )
    add(
        "&Pause",
        lambda bench: bench.send(lambda run: run.pause()),
        "F6",
        _in(State.CONNECTING, State.RUNNING),
        icon="pause",
        tip="Turn the outputs off, and stay connected",
    )
    add(
        "S&tep",
        lambda bench: bench.send(lambda run: run.step()),
        "F7",
        _can_go_on,
        icon="step",
        tip="Make one visit",
    )
    add(
        "St&op",
        lambda bench: bench.send(lambda run: run.stop()),
        "F8",
        _can_stop,
        icon="stop",
        tip="Turn the outputs off and disconnect. Start resumes the run",
    )
    menu.addSeparator()
    add("&Measure At…", lambda b: steering.measure_at(b, plot.view_mhz), "Ctrl+M", _measures)
    add("Map the &Noise", partial(_map_noise, docks), when=_measures)
    add("&Extend the Budget…", steering.extend_budget, "Ctrl+B", _measures)
    menu.addSeparator()
    add("T&une…", steering.tune, "Ctrl+T", _measures)


def _session(menu: QMenu, commands: Commands, docks: Docks) -> None:
    add, plot = partial(commands.add, menu), docks.spectrum.plot
    add("Add or Remove &Candidates…", steering.edit_candidates, "Ctrl+L", _writable)
    menu.addSeparator()
    add("&Mask a Range…", lambda b: steering.mask_range(b, plot.view_mhz), "Ctrl+K", _writable)
    add("&Record a Blank Run…", steering.record_blank, when=_measures)
    add("Mask a &Blank Run's Lines…", steering.mask_blank, when=_writable)


def _view(menu: QMenu, commands: Commands, docks: Docks) -> None:
    for number, panel in enumerate(docks.docks, start=1):
        menu.addAction(panel.title, f"Ctrl+{number % 10}", partial(docks.go_to, panel))
    menu.addSeparator()
    commands.add(
        menu, "Whole &Band", lambda _: docks.spectrum.plot.show_band(), "Ctrl+Home", _is_open
    )
    menu.addAction("&Reset the Layout", docks.arrange)


def _help(menu: QMenu, commands: Commands) -> None:
    commands.add(menu, "&Mouse and Keys", lambda bench: _say(bench, _PLOT_KEYS), "F1")
    commands.add(menu, "Create a Desktop &Shortcut", exporting.create_shortcut)
    commands.add(menu, "&About", lambda bench: _say(bench, f"Chirpwise {version('chirpwise')}"))


def _map_noise(docks: Docks, bench: Bench) -> None:
    docks.go_to(docks.noise)
    bench.send(lambda run: run.map_noise())


def _say(bench: Bench, text: str) -> None:
    tasks.tell(bench.window, text)


def _list_demos(menu: QMenu, commands: Commands) -> None:
    menu.clear()
    for name in demo_names():
        commands.add(menu, words.demo(name), partial(opening.demo, name=name))


def _list_recent(menu: QMenu, commands: Commands) -> None:
    menu.clear()
    for path in recent_sessions():
        label = f"{path.stem}  ({path.parent})".replace("&", "&&")
        commands.add(menu, label, partial(opening.open_session, path=path))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)
