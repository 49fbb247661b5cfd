import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from pyferry.spark import hooks


class ResourceInformation(NamedTuple):
    name: str
    addresses: list[str]


class TaskContext:
    """Spark's task. A call from outside Spark looks like the first try of a job's only task."""

    def __init__(self, facts: Mapping[str, Any]) -> None:
        self._facts = facts

    @classmethod
    def get(cls) -> "TaskContext":
        return cls(hooks.current_task() or {})

    def partitionId(self) -> int:
        return int(self._facts.get("partition_id", 0))

    def stageId(self) -> int:
        return int(self._facts.get("stage_id", 0))

    def attemptNumber(self) -> int:
        return int(self._facts.get("attempt_number", 0))

    def taskAttemptId(self) -> int:
        """Outside Spark it differs between workers, for a function that names its files by it."""
        return int(self._facts.get("task_attempt_id", os.getpid()))

    def cpus(self) -> int:
        return int(self._facts.get("cpus", 1))

    def resources(self) -> dict[str, Any]:
        given = self._facts.get("resources", {})
        return {name: ResourceInformation(name, list(addresses)) for name, addresses in given.items()}

    def getLocalProperty(self, key: str) -> str | None:
        value: str | None = self._facts.get("local_properties", {}).get(key)
        return value
