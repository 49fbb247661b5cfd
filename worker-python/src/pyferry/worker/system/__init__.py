"""Everything that the worker does differently from one operating system to another.

``posix`` has the portable functions, which macOS uses. ``linux`` replaces some of them with stronger ones,
and ``windows`` has its own version of each. With PYFERRY_PORTABLE set, Linux uses only the portable
functions, so that tests can cover them.
"""

import os
import sys

if sys.platform == "win32":
    from pyferry.worker.system.windows import *  # noqa: F403
else:
    from pyferry.worker.system.posix import *  # noqa: F403

    if sys.platform == "linux" and not os.environ.get("PYFERRY_PORTABLE"):
        from pyferry.worker.system.linux import *  # noqa: F403
