"""A worker command that first calls on its own host as three strangers, and then becomes the worker."""

import os
import runpy
import socket
import struct

_, host, port = os.environ["PYFERRY_ADDRESS"].split(":")
hello = b'{"protocol":1,"secret":"a guess"}'
for greeting in b"GET / HTTP/1.1\r\n\r\n", struct.pack("<IBBHQ", len(hello), 1, 0, 0, 0) + hello:
    with socket.create_connection((host, int(port))) as stranger:
        stranger.sendall(greeting)
        assert stranger.recv(1) == b""
silent = socket.create_connection((host, int(port)))
runpy.run_path(os.environ["PYFERRY_DIRECTORY"] + "/pyferry-worker.zip", run_name="__main__")
