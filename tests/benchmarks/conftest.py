"""The benchmarks are scripts, which import each other by name."""

import sys

from support import ROOT

sys.path.append(str(ROOT / "benchmarks"))
