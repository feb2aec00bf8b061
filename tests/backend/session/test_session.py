import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

from chirpwise.backend.errors import ChirpwiseError, SessionError
from chirpwise.backend.run import review
from chirpwise.backend.session import Session, interrupted_sessions, recent_sessions, remember
from chirpwise.backend.session.entries import Masks
from tests.backend.run.support import finish, molecules, new_session, small_setup, stored


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mes données").mkdir()
    path = new_session(tmp_path / "mes données" / "été 100% #1.chirp")
    finish(path)
    return path


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_a_session_is_one_file_that_holds_its_setup_and_candidates(path):
    assert list(path.parent.iterdir()) == [path]
    assert execute(path, "PRAGMA journal_mode") == [("delete",)]
    with Session.open(path) as session:
        assert session.setup == small_setup()
        assert [c.to_json() for c in session.candidates] == [c.to_json() for c in molecules()]


def test_the_file_appears_only_once_it_is_valid(tmp_path, path):
    target = tmp_path / "new.chirp"
    with Session.open(path) as session:
        setup, capabilities = session.setup, session.capabilities
    with suppress(KeyboardInterrupt), Session.create(target, setup, capabilities):
        assert not target.exists()
        raise KeyboardInterrupt
    assert not list(tmp_path.glob("new*"))


def test_nothing_overwrites_a_session_unasked_or_while_it_is_open(path):
    before, other = path.read_bytes(), new_session(path.with_name("other.chirp"))
    with pytest.raises(ChirpwiseError, match="never overwritten"):
        new_session(path)
    with Session.open(other) as session:
        with pytest.raises(SessionError, match="never overwritten"):
            session.save_as(path)
        with pytest.raises(SessionError, match="already saved"):
            session.save_as(other, replace=True)
        with Session.open(path, write=True), pytest.raises(SessionError, match="open in another"):
            session.save_as(path, replace=True)
    assert path.read_bytes() == before


def test_a_writer_that_the_lock_did_not_reach_cannot_fork_the_log(path):
    with Session.open(path, write=True) as session:
        execute(
            path, "INSERT INTO log SELECT max(step) + 1, 0, 'retune', '{\"shots\": 1}' FROM log"
        )
        with pytest.raises(SessionError, match="Another program has added"):
            session.append([Masks(())], None)
        assert session.judged


@pytest.mark.parametrize("kept", [0.001, 0.3, 0.9, 0.9999])
def test_a_truncated_file_is_refused_and_left_alone(path, kept):
    cut = path.read_bytes()[: int(path.stat().st_size * kept)]
    path.write_bytes(cut)
    with pytest.raises(SessionError, match="cut short"):
        Session.open(path, write=True)
    assert path.read_bytes() == cut


@pytest.mark.parametrize("content", [b"", b"frequency,intensity\n" * 99, "database"])
def test_a_foreign_file_is_refused_and_left_alone(tmp_path, content):
    path = tmp_path / "foreign.chirp"
    if content == "database":
        execute(path, "CREATE TABLE log (step)")
    else:
        path.write_bytes(content)
    before = path.read_bytes()
    with pytest.raises(SessionError, match="not a Chirpwise session"):
        Session.open(path, write=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "format 2.*Update Chirpwise"),
        ("CREATE TRIGGER t AFTER INSERT ON log BEGIN DELETE FROM visits; END", "not a Chirpwise"),
        ("UPDATE records SET data = zeroblob(length(data)) WHERE number = 1", "damaged"),
        ("UPDATE records SET fid = replace(fid, 'upper', 'lower')", "damaged"),
        ("UPDATE visits SET shots = shots + 1 WHERE number = 1", "damaged"),
        ("UPDATE candidates SET json = replace(json, '\"b\"', '\"x\"')", "damaged"),
        ("DELETE FROM visits WHERE number = 0", "damaged"),
        ("DELETE FROM candidates", "damaged"),
        ("UPDATE facts SET json = '[' WHERE name = 'setup'", "damaged"),
        ("UPDATE facts SET json = replace(json, '0.99', '0.89') WHERE name = 'setup'", "damaged"),
        ("UPDATE facts SET json = replace(json, '110', '111') WHERE name LIKE 'cap%s'", "damaged"),
        ("DROP TABLE log", "damaged"),
    ],
)
def test_an_altered_file_gets_a_clear_message(path, statement, message):
    execute(path, statement)
    with pytest.raises(SessionError, match=message), Session.open(path) as session:
        review(session)


def test_the_picture_is_disposable(path):
    with Session.open(path) as session:
        before = review(session)
    execute(path, "DELETE FROM picture")
    np.testing.assert_array_equal(finish(path).view.history.entropy, before.history.entropy)


@contextmanager
def as_an_ordinary_user():
    """Permissions do not bind the superuser."""
    superuser = os.geteuid() == 0
    if superuser:
        os.seteuid(65534)
    try:
        yield
    finally:
        if superuser:
            os.seteuid(0)


@pytest.mark.skipif(os.name != "posix", reason="sets POSIX permissions")
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_session_can_be_read_but_not_added_to(path, folder_mode, file_mode):
    expected = stored(path)
    with tempfile.TemporaryDirectory() as name:
        copy = Path(shutil.copy(path, name))
        copy.chmod(file_mode)
        copy.parent.chmod(folder_mode)
        with as_an_ordinary_user():
            assert stored(copy) == expected
            with pytest.raises(SessionError, match=r"another folder|read-only"):
                Session.open(copy, write=True)


def test_only_a_run_whose_process_is_gone_counts_as_interrupted(path):
    with Session.open(path, write=True) as session:
        session.set_facts(running=True)
        assert interrupted_sessions() == []
    assert interrupted_sessions() == [path]
    finish(path)
    assert interrupted_sessions() == []


def test_the_recent_list_is_short_ordered_and_forgets_what_is_gone(tmp_path):
    paths = [tmp_path / f"é {number}.chirp" for number in range(12)]
    for path in [*paths, paths[5]]:
        path.touch()
        remember(path)
    paths[11].unlink()
    assert recent_sessions() == [paths[n] for n in (5, 10, 9, 8, 7, 6, 4, 3, 2)]
    assert interrupted_sessions() == []
