import os
import sys

# This comes before any import that an old Python could not parse.
if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("pyferry needs Python 3.10 or later, but " + sys.executable + " is " + sys.version.split()[0])

from pyferry.worker import resident

# Python compiles a module twice if it imports it from a zip file, and that is a quarter of a worker's start.
if not os.path.isfile(resident.__file__):
    resident.keep()

import os
import zipimport


class _CompilesOnce(zipimport.zipimporter):
    """Imports the worker from its zip. The standard importer compiles each module a second time only to
    learn the name of its file, and compiling is most of what a worker does before it says HELLO."""

    def __init__(self, path: str) -> None:
        if not path.startswith(os.path.dirname(__file__) + os.sep):
            raise ImportError(path)
        super().__init__(path)

    def get_filename(self, fullname: str) -> str:
        stem = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(stem, "__init__.py") if self.is_package(fullname) else f"{stem}.py"


sys.path_hooks.insert(0, _CompilesOnce)

from pyferry.worker.server import main  # noqa: E402

main()
