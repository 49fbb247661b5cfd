"""Everything that the worker does differently from one operating system to another.

``posix`` has the portable ways, which macOS uses. ``linux`` replaces some of them with stronger ones, and
``windows`` has its own for all. With PYFERRY_PORTABLE set, Linux uses the portable ways, so they are tested.
"""

import os
import sys

if sys.platform == "win32":
    from pyferry.worker.system.windows import *  # noqa: F403
else:
    from pyferry.worker.system.posix import *  # noqa: F403

    if sys.platform == "linux" and not os.environ.get("PYFERRY_PORTABLE"):
        from pyferry.worker.system.linux import *  # noqa: F403
