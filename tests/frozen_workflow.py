"""Runs scripts/workflow.py as the installed `workflow`, at the second that NOW names, and with no chance in it."""

import gc
import os
import random
import sys
import time
from datetime import datetime

NOW = int(os.environ["NOW"])
SCRIPTS = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "scripts")

if __name__ == "__main__":
    # The class itself is changed: with a subclass in its place, the solver's compiled libraries crash.
    gc.get_referents(vars(datetime))[0]["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(NOW, tz))
    time.time = time.monotonic = lambda: float(NOW)
    os.urandom = random.Random(repr((NOW, sys.argv[1:]))).randbytes
    sys.argv[0], sys.path[0] = "workflow", SCRIPTS
    with open(os.path.join(SCRIPTS, "workflow.py"), "rb") as script:  # runpy would put its own name in argv.
        exec(script.read(), {"__name__": "__main__", "__file__": script.name})
