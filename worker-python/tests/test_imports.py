"""The worker's modules depend on each other one way, and load a large library only when it is needed."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "src"
FILES = {
    ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in SOURCE.rglob("*.py")
}
LARGE = {"numpy", "pandas", "polars", "pyarrow"}
LAYERS = ["server", "shapes", "views", "arrow", "values"]


def imports(module):
    """Everything that a module imports, inside its functions too."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Import):
            found |= {name.name for name in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{name.name}" for name in node.names)
            found |= {name if name in FILES else node.module for name in inner}
    return found


def inside(module, part):
    return f"{module}.".startswith(f"pyferry.worker.{part}.")


def loaded_by(modules):
    code = f"import sys; sys.path[0] = {str(SOURCE)!r}; import {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_there_is_no_cycle():
    graph = {module: imports(module) for module in FILES}
    assert set(TopologicalSorter(graph).static_order()) >= set(FILES)


@pytest.mark.parametrize("level", range(1, len(LAYERS)), ids=LAYERS[1:])
def test_a_layer_uses_none_above_it(level):
    modules = [module for module in FILES if inside(module, LAYERS[level])]
    used = {(module, name) for module in modules for name in imports(module)}
    assert used
    assert not {pair for pair in used if any(inside(pair[1], above) for above in LAYERS[:level])}


def test_what_users_import_knows_nothing_of_the_worker():
    assert not {name for name in loaded_by(["pyferry"]) if name.startswith("pyferry.worker")}


def test_the_stand_in_for_pyspark_uses_nothing_of_the_worker():
    used = {name for module in FILES if module.startswith("pyferry.spark") for name in imports(module)}
    assert "pyferry.spark.types" in used
    assert not {name for name in used if name.startswith("pyferry.worker")}


def test_the_builder_of_environments_needs_only_the_standard_library():
    assert {name.partition(".")[0] for name in imports("pyferry.environment")} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("modules", "needed"),
    [
        ("server shapes.scalar shapes.table shapes.awaiting values.exact", set()),
        ("shapes.batches shapes.groups shapes.stream arrow.ipc views.pyarrow", {"numpy", "pyarrow"}),
        ("views.numpy views.values", {"numpy", "pyarrow"}),
        ("views.pandas", {"numpy", "pyarrow", "pandas"}),
        ("views.polars", {"numpy", "pyarrow", "polars"}),
    ],
)
def test_a_large_library_is_loaded_only_where_it_is_needed(modules, needed):
    names = ["pyferry.spark.modules", *(f"pyferry.worker.{name}" for name in modules.split())]
    assert loaded_by(names) & LARGE == needed
