import base64

from textual.app import App

from shotfind.tui.terminal.clipboard import copy

NAME, NAME_BYTES = "caf\udce9 \x1b[2J$(x).mp4", b"caf\xe9 \x1b[2J$(x).mp4"


async def test_a_name_reaches_the_terminal_and_tmux_as_its_own_bytes(tmp_path, monkeypatch):
    (tmp_path / "tmux").write_text('#!/bin/sh\n[ "$*" = "load-buffer -w -" ] && /bin/cat > "$0.buffer"')
    (tmp_path / "tmux").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TMUX", "set")
    app, sent = App(), []
    async with app.run_test():
        app._driver.write = sent.append
        copy(app, NAME)
        await app.workers.wait_for_complete()
    assert sent == [f"\x1b]52;c;{base64.b64encode(NAME_BYTES).decode()}\a"]
    assert (tmp_path / "tmux.buffer").read_bytes() == NAME_BYTES


async def test_a_missing_tmux_is_no_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TMUX", "set")
    app = App()
    async with app.run_test():
        copy(app, "text")
        await app.workers.wait_for_complete()
    assert app.clipboard == "text"
