"""The row functions that pyferry, its peers and the floor all run. They import nothing."""


def cube(number: int) -> int:
    return number * number * number


def shout(word: str) -> str:
    return word.upper()


def review(name: str, salary: float, years: int) -> tuple[str, float]:
    return ("senior " + name if years >= 10 else name), salary * years / 100


def increment(number: int) -> int:
    return number + 1


def remainders(number: int) -> int:
    """Takes some tens of microseconds."""
    return sum(number % divisor for divisor in range(1, 700))


def prefix(word: str | None, length: int | None) -> str | None:
    return None if word is None or length is None else word[:length]
