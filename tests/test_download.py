import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from conceptlink.errors import InputError
from lib.datasets import download
from lib.datasets.download import checksum, fetch, local, pinned

PATH = "owner/repo/c0ffee/data/my questions.json"
CONTENT = b'["What is a stack?"]'
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that holds the file, and an empty cache."""
    file = tmp_path / "mirror" / PATH
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    monkeypatch.setenv("CONCEPTLINK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CONCEPTLINK_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "mirror"


@pytest.fixture
def requests(mirror, monkeypatch):
    """Serve the folder on loopback, and list the requests."""
    seen = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            seen.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=mirror)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CONCEPTLINK_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield seen
        server.shutdown()


@pytest.fixture
def port(mirror, monkeypatch):
    """A port of our own, as the mirror, on which nothing answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CONCEPTLINK_MIRROR", f"http://127.0.0.1:{held.getsockname()[1]}")
        yield held


def assert_refused(cause):
    with pytest.raises(InputError, match=cause) as refusal:
        fetch(PATH, SHA256)
    message = str(refusal.value)
    assert PATH in message and "CONCEPTLINK_MIRROR" in message and "\n" not in message


def test_a_file_is_downloaded_once_and_quietly(requests, tmp_path, capfd):
    file = fetch(PATH, SHA256)
    assert file.read_bytes() == CONTENT and file.is_relative_to(tmp_path / "cache")
    assert fetch(PATH, SHA256) == file
    assert requests == ["/owner/repo/c0ffee/data/my%20questions.json"]
    assert capfd.readouterr() == ("", "")


def test_a_damaged_cache_mends_itself(requests):
    fetch(PATH, SHA256).write_bytes(b"half a fi")
    assert fetch(PATH, SHA256).read_bytes() == CONTENT


def test_the_cache_serves_as_a_mirror(requests, tmp_path, monkeypatch):
    file = fetch(PATH, SHA256)
    monkeypatch.setenv("CONCEPTLINK_MIRROR", str(tmp_path / "cache" / "data"))
    assert fetch(PATH, SHA256) == file


def test_an_altered_download_is_refused_and_not_kept(requests, mirror, tmp_path):
    (mirror / PATH).write_bytes(b"something else")
    assert_refused("altered")
    assert not [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]


def test_a_file_that_the_server_lacks(requests, mirror):
    (mirror / PATH).unlink()
    assert_refused("404")


def test_a_server_that_is_down(port, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", (0.2, 0.2))
    assert_refused("unreachable")


def test_a_server_that_never_answers(port, monkeypatch):
    port.listen()
    monkeypatch.setattr(download, "TIMEOUT", (0.2, 0.2))
    assert_refused("unreachable")


def test_a_folder_is_read_in_place(mirror, tmp_path):
    assert fetch(PATH, SHA256) == mirror / PATH
    assert not (tmp_path / "cache").exists()


def test_an_altered_or_missing_file_in_a_folder(mirror):
    (mirror / PATH).write_bytes(b"something else")
    assert_refused("altered")
    (mirror / PATH).unlink()
    assert_refused("No such file")


def test_a_local_file_must_stay_as_it_was_pinned(mirror):
    ((path, sha256),) = local(mirror / PATH).items()
    assert fetch(path, sha256).read_bytes() == CONTENT
    (mirror / PATH).write_bytes(b"something else")
    with pytest.raises(InputError, match="has changed"):
        fetch(path, sha256)


def test_only_pinned_files_are_fetched(mirror):
    with pytest.raises(InputError, match="not pinned"):
        fetch(PATH)
    with pytest.raises(InputError, match="no file is pinned"):
        pinned("owner/")


def test_every_pin_names_a_commit():
    assert {len(path.split("/")[2]) for path in pinned("")} == {40}
    assert checksum("math-eval/") != checksum("superawat/")
