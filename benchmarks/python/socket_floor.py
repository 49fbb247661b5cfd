"""Answers each pickled number from SocketCalls.java with its cube. Usage: socket_floor.py SOCKET"""

import pickle
import socket
import sys

from row_functions import cube


def main() -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(sys.argv[1])
        while request := connection.recv(64):
            connection.send(pickle.dumps(cube(pickle.loads(request)), 2))


if __name__ == "__main__":
    main()
