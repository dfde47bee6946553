"""Compile every kernel for each level of processor, into WORK/machine_code. It fails if a kernel is missed.

Each level has a process of its own, since numba reads its target once, as it is imported. Only the generic code is
run, to learn the signatures, so the other levels need not suit this machine.
"""

import gc
import os
import pickle
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

from engine.first_calls import call_every_kernel
from engine.kernels import cache, shipped
from engine.warm_up import warm_up

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


def start(work: Path, level: str) -> None:
    print(f"Compiling the kernels for {level} processors", flush=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"NUMBA_CPU_NAME": level, "NUMBA_CACHE_DIR": str(work / "cache")}
    environment["NUMBA_DISABLE_INTEL_SVML"] = "1"  # a library that a bundle lacks
    if level != "generic":
        environment["NUMBA_CPU_FEATURES"] = "+sse2"  # or numba would add this machine's own
    subprocess.run([sys.executable, __file__, work, level], env=environment, check=True)


def list_signatures(work: Path) -> None:
    warm_up()
    kernels = {(kernel.__module__, kernel.__name__): found for kernel, found in call_every_kernel().items()}
    if missed := [".".join(name) for name, signatures in kernels.items() if not signatures]:
        sys.exit(
            f"engine/first_calls.py never calls {', '.join(missed)}, which the bundle would have to compile."
        )
    (work / "signatures").write_bytes(pickle.dumps(kernels))
    (work / "machine_code" / "build").write_text(cache.FOLDER.name)


def compile_level(work: Path, level: str) -> None:
    gc.disable()
    if level == "generic":
        list_signatures(work)
    for (module, name), signatures in pickle.loads((work / "signatures").read_bytes()).items():
        for signature in signatures:
            getattr(import_module(module), name).compile(signature)
    shutil.copytree(cache.FOLDER, work / "machine_code" / level)


def compile_all(work: Path) -> None:
    shutil.rmtree(work / "machine_code", ignore_errors=True)
    (work / "machine_code").mkdir()
    start(work, "generic")
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                partial(start, work), [level for level in shipped.LEVELS if IS_X86 and level != "generic"]
            )
        )


if __name__ == "__main__":
    if len(sys.argv) > 2:
        compile_level(Path(sys.argv[1]), sys.argv[2])
    else:
        compile_all(Path(sys.argv[1]))
