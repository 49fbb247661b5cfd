"""Takes a while to import, and says when it has begun."""

import time

import traps

open(traps.importing, "w").close()
time.sleep(0.2)
traps.imported = True
