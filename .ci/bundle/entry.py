"""Where the bundled program begins."""

import os
import runpy
import sys

from main import main

# The loader has read this. A browser that the program starts must not find the bundle's libraries.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
# The smoke test drives the window from within, which works on every system.
if script := os.environ.get("ENSEMBLE_LAB_STARTUP"):
    runpy.run_path(script)
sys.exit(main())
