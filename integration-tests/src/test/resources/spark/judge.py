"""Hands the cases to DifferentialTest, and compares pyferry's answers with Spark's."""

import pickle
import re
from pathlib import Path

import pyarrow as pa
from cases import Fails
from suite import CASES


def cases():
    fields = "call", "function", "arguments", "keys", "order", "ends", "returns", "view"
    return [
        {"name": name, "inputs": list(map(_ipc, case.tables))}
        | {field: getattr(case, field) for field in fields}
        for name, case in CASES.items()
    ]


def _ipc(table):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as out:
        out.write_table(table)
    return sink.getvalue().to_pybytes()


def difference(answers, name, stream, error):
    """What is wrong, or None. pyferry's answer is an IPC stream or an error."""
    case = CASES[name]
    spark = pickle.loads(Path(answers).read_bytes())[name]
    ours = error or pa.ipc.open_stream(stream).read_all()
    if case.differs:
        spark, ours = (
            each if isinstance(each, str) else each.select([case.compared]) for each in (spark, ours)
        )
        sides = zip(["Spark", "pyferry"], [spark, ours], case.differs)
        wrong = [
            f"{side} gave {_last(got)}, not {wanted}" for side, got, wanted in sides if not _is(got, wanted)
        ]
        return "\n".join(wrong) or None
    if isinstance(spark, str) or error:
        return f"Spark gave {_last(spark)}\npyferry gave {_last(ours)}"
    spark, ours = (_whole(table, in_order=not (case.keys or case.order)) for table in (spark, ours))
    return None if spark == ours else f"Spark gave   {spark}\npyferry gave {ours}"


def _last(answer):
    return answer if isinstance(answer, str) else answer.column(-1).to_pylist()


def _is(answer, wanted):
    if isinstance(wanted, Fails):
        return isinstance(answer, str) and wanted.text in answer
    return _last(answer) == wanted or repr(_last(answer)) == repr(wanted)


def _whole(table, in_order):
    """As text, in which NaN equals itself and 1 is not 1.0.

    The two sides name a list's items differently, and store a time of day in different units.
    """
    types = [
        re.sub(r"(?<=list<)\S+: |(?<=time64)\[.s]", "", f"{field.name}: {field.type}")
        for field in table.schema
    ]
    rows = list(map(repr, table.to_pylist()))
    return types, rows if in_order else sorted(rows)
