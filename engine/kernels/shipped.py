"""The compiled code that a bundle carries: one set for each level of processor, of which the best is used."""

from contextlib import suppress
from pathlib import Path

import numba
from llvmlite import binding

ROOT = Path(__file__).with_name("machine_code")  # only a bundle has it

_V2 = {"cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
_V4 = _V3 | {"avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"}
# By LLVM's names, the fastest first, each with what it needs. "generic" runs on any processor of its family.
LEVELS = {"x86-64-v4": _V4, "x86-64-v3": _V3, "generic": set[str]()}


def levels_here() -> list[str]:
    """Those that this processor and its system can run."""
    features = set()
    with suppress(RuntimeError):  # LLVM cannot list the features of every processor
        features = {name for name, is_there in binding.get_host_cpu_features().items() if is_there}
    return [level for level, needed in LEVELS.items() if needed <= features]


def folder() -> Path | None:
    """NUMBA_CPU_NAME overrules the choice."""
    levels = [numba.config.CPU_NAME] if numba.config.CPU_NAME else levels_here()
    return next((ROOT / level for level in levels if (ROOT / level).is_dir()), None)
