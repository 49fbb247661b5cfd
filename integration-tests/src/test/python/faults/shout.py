"""Upper-cases text in every form of call. Each row leaves its first letter in the file "runs"."""

from collections.abc import Iterator

import trap

from pyferry import udf

trap.reach("IMPORT")


def row(text: str) -> str:
    if not trap.is_child:
        with open(trap.path("runs"), "a") as file:
            file.write(text[0])
    instead = trap.reach("FUNCTION")
    trap.has_run = True
    return instead or text.upper()


async def later(text: str) -> str:
    return row(text)


@udf("result string")
def table(text: str) -> Iterator[tuple[str]]:
    yield (row(text),)
