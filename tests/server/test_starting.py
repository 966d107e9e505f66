"""The command says where the app is once it answers, opens it, and stops cleanly."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from ppu_core.cli import main
from ppu_core.ui import opening
from tests.support.driving import APP

BROWSER = """#!{python}
import os, pathlib, sys, urllib.request
page = urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(sys.argv[1], timeout=30)
seen = f"{{sys.argv[1]}} {{page.status}} {{os.environ.get('TERM')}} {{os.getsid(0)}}"
pathlib.Path("seeing").write_text(seen)
os.rename("seeing", "seen")
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the stand-in browser is a script")
def test_the_browser_opens_on_the_free_port_and_ctrl_c_is_quiet(tmp_path):
    (browser := tmp_path / "browser").write_text(BROWSER.format(python=sys.executable))
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser), "HOME": str(tmp_path), "TERM": "xterm"}
    environment |= {"STREAMLIT_SERVER_HEADLESS": "false", "STREAMLIT_SERVER_BASE_URL_PATH": "a/b"}
    environment.pop("SSH_CONNECTION", None)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with socket.socket() as usual_port:
        with suppress(OSError):  # Then something else has taken it for us.
            usual_port.bind(("127.0.0.1", 8501))
            usual_port.listen()
        process = subprocess.Popen(APP[:1], cwd=tmp_path, env=environment, **output)
        try:
            deadline = time.monotonic() + 120
            while not (tmp_path / "seen").exists() and process.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            printed = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    address, status, terminal, session = (tmp_path / "seen").read_text().split()
    assert address.endswith("/a/b/")
    assert ":8501" not in address
    assert (status, terminal) == ("200", "None")
    assert int(session) != os.getsid(0)
    assert printed.count("http://") == 1
    assert f"ready at {address}\n" in printed
    assert "Traceback" not in printed
    assert process.returncode == -signal.SIGINT


@pytest.fixture
def announce(monkeypatch, capsys):
    """A function that gives what is printed and opened, if the server gives these answers."""

    def run(answers, stopped=False, **changes):
        options = {"address": "127.0.0.1", "port": 8502, "baseUrlPath": "", "headless": False}
        options |= {"sslCertFile": None} | changes
        opened, left, stop = [], list(answers), threading.Event()
        monkeypatch.setattr(opening.st, "get_option", lambda name: options[name.split(".")[1]])
        monkeypatch.setattr(opening, "_answers", lambda address: left.pop(0))
        monkeypatch.setattr(opening, "_open_browser", opened.append)
        if stopped:
            stop.set()
        opening._announce(stop)
        assert not left
        return capsys.readouterr().out, opened

    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    return run


def test_nothing_is_said_or_opened_until_the_server_answers(announce):
    assert announce([False], stopped=True) == ("", [])
    assert announce([False, True])[1] == ["http://127.0.0.1:8502/"]


def test_without_a_screen_the_address_is_only_printed(announce, monkeypatch):
    printed, opened = announce([True], headless=True, address="::1", sslCertFile="mine.crt")
    assert "https://[::1]:8502/" in printed
    assert not opened
    monkeypatch.setattr(opening, "sys", SimpleNamespace(platform="darwin"))
    assert announce([True])[1]
    monkeypatch.setenv("SSH_CONNECTION", "yes")
    assert not announce([True])[1]


def test_a_server_for_a_class_names_its_address_on_the_network(announce, monkeypatch):
    cards = {
        host: [SimpleNamespace(family=socket.AF_INET, address=host)]
        for host in ("127.0.0.1", "192.0.2.7")
    }
    monkeypatch.setattr(opening.psutil, "net_if_addrs", lambda: cards)
    printed, opened = announce([True], address="0.0.0.0")
    assert opened == ["http://127.0.0.1:8502/"]
    assert printed.count("On the network") == printed.count("http://192.0.2.7:8502/") == 1
    assert "network" not in announce([True])[0]


@pytest.fixture
def started(monkeypatch):
    """The arguments that Streamlit would have been started with."""
    calls = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda flags, **_: calls.append(flags))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    return calls


def test_headless_is_passed_on_only_if_given(started):
    assert main([]) == main(["--headless"]) == 0
    assert [flags[2:] for flags in started] == [[], ["--server.headless=True"]]


def test_a_taken_port_is_refused_in_a_line(started, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(port := taken.getsockname()[1])]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"Port {port} is taken" in line
    assert not started
