"""Telling whoever started the server where it is, and opening it in their browser."""

import os
import socket
import ssl
import subprocess
import sys
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path

import psutil
import streamlit as st

_THIS_COMPUTER = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # For a server on every address.
_RETRY_SECONDS = 0.2


@contextmanager
def opening_when_ready() -> Iterator[None]:
    """Announce the server once it answers, unless it has been stopped by then.

    Streamlit's own message is turned off, since it comes seconds too early.
    """
    stopped = threading.Event()
    # Streamlit's command puts the script here. Any other server has an address that we cannot know.
    if Path(sys.argv[0]).name == "app.py":
        threading.Thread(target=_announce, args=(stopped,), daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _announce(stopped: threading.Event) -> None:
    host = st.get_option("server.address") or "0.0.0.0"
    address = _address(_THIS_COMPUTER.get(host, host))
    while not _answers(address):
        if stopped.wait(_RETRY_SECONDS):
            return
    lines = [f"PPU Explorer is ready at {address}"]
    if host in _THIS_COMPUTER:
        lines += [f"On the network, it is at {_address(other)}" for other in _network_hosts()]
    print(*lines, "Press Ctrl+C to stop it.", sep="\n", flush=True)
    if not _is_headless():
        _open_browser(address)


def _address(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    name = f"[{host}]" if ":" in host else host
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{name}:{st.get_option('server.port')}/{base}{'/' if base else ''}"


def _answers(address: str) -> bool:
    any_certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Ours may name another host.
    any_certificate.check_hostname, any_certificate.verify_mode = False, ssl.CERT_NONE
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=any_certificate)
    )
    with suppress(OSError, HTTPException), direct.open(f"{address}_stcore/health", timeout=10):
        return True
    return False


def _network_hosts() -> list[str]:
    return [
        found.address
        for interface in psutil.net_if_addrs().values()
        for found in interface
        if found.family == socket.AF_INET and not found.address.startswith(("127.", "169.254."))
    ]


def _is_headless() -> bool:
    """Streamlit sees that Linux has no screen, but not that a Mac or a PC is used over SSH."""
    is_remote = sys.platform in ("darwin", "win32") and "SSH_CONNECTION" in os.environ
    return is_remote or st.get_option("server.headless")


def _open_browser(address: str) -> None:
    """In a process with no terminal, so that no text browser takes over ours."""
    subprocess.run(
        [sys.executable, "-I", "-m", "webbrowser", "-t", address],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        start_new_session=True,  # Or Ctrl+C would close the browser too.
        check=False,
    )
