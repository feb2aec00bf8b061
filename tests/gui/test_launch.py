import gc
import os
import signal
import subprocess
import sys

import pytest

from chirpwise.backend.errors import ChirpwiseError
from chirpwise.backend.session import Session
from chirpwise.gui import launch, libraries
from tests.backend.run.support import new_session, small_setup

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack Qt's libraries")

START_AND_SAY_SO = """
import sys
from chirpwise.gui import bench, launch

def hold(self, run, hold=bench.Bench.hold):
    hold(self, run)
    self.send(lambda run: run.start())
    self.changed.connect(lambda: self.live and self.live.request and print("on", flush=True))

bench.Bench.hold = hold
launch.main()
"""


def test_a_library_loaded_late_is_walked_once_and_later_garbage_is_still_found(monkeypatch):
    launch._spare_libraries_from_collection()
    try:
        for number in range(500):
            monkeypatch.setitem(sys.modules, f"late{number}", library := type(sys)("late"))
        gc.collect()
        assert not any(each is library for each in gc.get_objects())
        cycle = []
        cycle.append(cycle)
        gc.collect()
        del cycle
        assert gc.collect() >= 1
    finally:
        gc.callbacks.pop()
        gc.unfreeze()


@linux
def test_a_missing_library_gives_the_install_line(monkeypatch):
    monkeypatch.setattr(libraries, "_loads", lambda name: name != "libEGL.so.1")
    monkeypatch.setattr(libraries, "_family", lambda: ["debian"])
    with pytest.raises(ChirpwiseError, match=r"sudo apt-get install libegl1$"):
        launch.launch()


@linux
@pytest.mark.parametrize(
    ("platform", "message"), [("", "There is no display"), ("xcb", "chirpwise run|install")]
)
def test_no_display_is_a_message_and_no_crash(platform, message):
    settings = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    ended = subprocess.run(
        [sys.executable, "-m", "chirpwise.gui"],
        env=settings | {"QT_QPA_PLATFORM": platform},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert ended.returncode == 1
    assert any(part in ended.stderr for part in message.split("|"))
    assert "Traceback" not in ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C to a whole console")
def test_ctrl_c_in_a_long_visit_closes_the_session_properly(tmp_path):
    path = new_session(tmp_path / "run.chirp", small_setup(instrument={"speed": 1e-5}))
    command = [sys.executable, "-c", START_AND_SAY_SO, str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as window:
        try:
            assert window.stdout.readline() == b"on\n"
            window.send_signal(signal.SIGINT)
            errors = window.communicate(timeout=60)[1]
        finally:
            window.kill()
    assert (window.returncode, b"Traceback" in errors) == (0, False)
    with Session.open(path) as session:
        assert not session.interrupted
        assert session.messages()[-1].text == "Stopped."
