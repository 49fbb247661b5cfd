"""All the cases. Each module of calls adds its own, for the functions in the module of UDFs beside it."""

from importlib import import_module
from pathlib import Path

import cases

for path in sorted(Path(__file__).parent.glob("*calls.py")):
    import_module(path.stem)

CASES = cases.CASES
