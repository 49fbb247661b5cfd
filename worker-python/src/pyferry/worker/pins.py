"""The version of the user's code that this worker runs, as notes that the host keeps for the pool.

The first worker to load a source reads files and follows links, and notes what it found. The notes go to the
host in the reply's ``files``, and come back with every load, so all other workers read them and not the disk.

    source:FILE       the file's bytes, compressed, in Base64
    directory:PATH    empty: the directory has a pinned file somewhere below it
    link:PATH         where the path led
    home:PATH         empty: the user's code put this directory on ``sys.path``
    swept:PATH        empty: the files below it were pinned, whether or not anything names them
    loaded:SOURCE     when the source was first loaded, in nanoseconds since 1970
"""

import binascii
import os
import zlib

notes: dict[str, str] = {}


def subjects(kind: str) -> list[str]:
    return [key[len(kind) + 1 :] for key in list(notes) if key.startswith(f"{kind}:")]


def real(path: str) -> str:
    return notes.setdefault(f"link:{path}", os.path.realpath(path))


def has_file(file: str) -> bool:
    return f"source:{file}" in notes


def has_directory(directory: str) -> bool:
    return f"directory:{directory}" in notes


def source(file: str) -> bytes:
    """Pins the file, unless it is pinned already."""
    if has_file(file):
        return zlib.decompress(binascii.a2b_base64(notes[f"source:{file}"]))
    with open(file, "rb") as stream:
        data = stream.read()
    notes[f"source:{file}"] = binascii.b2a_base64(zlib.compress(data), newline=False).decode()
    while not has_directory(file := os.path.dirname(file)):
        notes[f"directory:{file}"] = ""
    return data
