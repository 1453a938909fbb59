"""The folders that the scripts share."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTDATA = ROOT / "testdata"
CACHE = Path(os.environ.get("BINLOGUE_CACHE") or Path.home() / ".cache/binlogue").absolute()
