"""A shape says how output rows relate to input rows. No shape depends on a particular view or encoding."""

import importlib

from pyferry.worker.connection import Connection
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler
from pyferry.worker.plans import Plan

MODULES = {
    "scalar": "scalar",
    "iterator": "stream",
    "map": "stream",
    "table": "table",
    "generator": "generator",
    "grouped_map": "groups",
    "aggregate": "groups",
    "window": "groups",
}


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    if "callbacks" in plan.request:
        from pyferry.worker import callbacks

        plan = callbacks.attach(plan, connection, guard)
    made: Handler = importlib.import_module(f"{__name__}.{MODULES[plan.shape]}").handler(
        plan, connection, guard
    )
    made.label, made.task = plan.label, plan.functions[0].task
    return made
