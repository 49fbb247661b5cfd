import pyferry

pyferry.counter("imports").add()


def answer() -> int:
    return 42
