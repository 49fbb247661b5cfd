"""What a Python function can use of pyferry. Nothing here is required: type hints are often enough.

A worker always has this package. Install it only for the sake of editors and tests.
"""

from pyferry.counters import counter
from pyferry.decorators import udf
from pyferry.exceptions import JavaException
from pyferry.row import Row

__all__ = ["JavaException", "Row", "counter", "udf"]
