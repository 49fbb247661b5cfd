"""Takes a while to import, and says when it has begun."""

import os
import time

import traps

os.mkdir(traps.importing)
time.sleep(0.2)
traps.imported = True
