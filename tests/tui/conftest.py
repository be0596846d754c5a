import socket

import pytest


@pytest.fixture(autouse=True)
def exports(tmp_path, monkeypatch):
    """The folder that exports go to, in place of the tester's own."""
    monkeypatch.setattr("shotfind.engine.export.destination.default_folder", lambda: tmp_path / "exports")
    return tmp_path / "exports"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """A web search reaches only a port of our own, which takes no calls."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SHOTFIND_COMMONS_URL", f"http://127.0.0.1:{port.getsockname()[1]}/api")
        monkeypatch.setenv("no_proxy", "*")
        yield
