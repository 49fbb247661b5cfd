"""The parts of PySpark that need Spark. They can be imported and named in hints, but not called."""

import builtins
from functools import cache
from typing import Any, NoReturn

_SESSIONS = ("SparkSession", "SparkContext", "SQLContext", "HiveContext", "StreamingContext")


class NeedsSpark(RuntimeError):
    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason, advice)
        self.reason = reason

    def __str__(self) -> str:
        return " ".join(self.args)


class _Absent(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "getActiveSession":
            return lambda: None
        return absent(cls.__module__, f"{cls.__qualname__}.{name}")

    def __getitem__(cls, parameters: Any) -> Any:
        return cls

    def __call__(cls, *arguments: Any, **keywords: Any) -> NoReturn:
        owner = cls.__qualname__.partition(".")[0]
        if owner in _SESSIONS:
            raise NeedsSpark(
                f"This code starts or uses a {owner}, but pyferry runs PySpark functions without Spark.",
                'Move that under `if __name__ == "__main__":`, or into a module of its own.',
            )
        advice = "Compute the value in plain Python, or move the call to code that only Spark runs."
        if cls.__module__.endswith(".functions"):
            raise NeedsSpark(
                f"{cls.__module__}.{cls.__qualname__} builds an expression for Spark to evaluate, "
                "and pyferry runs PySpark functions without Spark.",
                advice,
            )
        raise NeedsSpark(
            f"{cls.__module__}.{cls.__qualname__} is not among the parts of PySpark that pyferry has: "
            "the decorators, the types, Row, VariantVal, the vectors, TaskContext and PySparkLogger.",
            advice,
        )


@cache
def absent(module: str, name: str) -> type:
    if name.endswith(("Error", "Exception")):  # For raise and except. PySparkValueError is a ValueError.
        return type(
            name, (getattr(builtins, name.removeprefix("PySpark"), Exception),), {"__module__": module}
        )
    return _Absent(name, (), {"__module__": module})
