"""Runs before the worker does: prints, and lays the traps that lie outside any function."""

import os
import signal
import socket
import sys

import trap

print("sitecustomize on stdout", end="", flush=True)
print("sitecustomize on stderr", file=sys.stderr)
exec(os.environ.get("SITE_CODE", ""))

_connect, _recv, _sendall = socket.socket.connect, socket.socket.recv, socket.socket.sendall


def connect(self, address):
    trap.reach("START")
    _connect(self, address)


def recv(self, size):
    """Stops with the start of a call's input in hand."""
    data = _recv(self, size)
    if data and b'"op"' not in data:
        trap.reach("INPUT")
    return data


def sendall(self, data):
    """Stops halfway through a function's answer."""
    half = len(data) // 2 if trap.has_run else 0
    if half:
        trap.has_run = False
        _sendall(self, data[:half])
        trap.reach("RESULT")
    _sendall(self, data[half:])


socket.socket.connect, socket.socket.recv, socket.socket.sendall = connect, recv, sendall
signal.signal(signal.SIGTERM, lambda *_: trap.reach("IDLE"))
