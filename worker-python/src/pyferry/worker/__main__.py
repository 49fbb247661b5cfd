import os
import sys

# This comes before any import that an old Python could not parse.
if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("pyferry needs Python 3.10 or later, but " + sys.executable + " is " + sys.version.split()[0])

from pyferry.worker import resident

# Python compiles a module twice if it imports it from a zip file, and that is a quarter of a worker's start.
if not os.path.isfile(resident.__file__):
    resident.keep()

from pyferry.worker.server import main

main()
