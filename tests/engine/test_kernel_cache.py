import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.kernels import cache, shipped
from engine.kernels.arithmetic import total
from engine.kernels.compiled import is_compiler_on, kernel

pytestmark = pytest.mark.skipif(not is_compiler_on(), reason="tests the compiler")


def doubled_sum(values):
    return 2 * total(values)


def launch():
    """Whether a fresh copy of the kernel had to be compiled."""
    compiled = kernel(doubled_sum)
    assert compiled(np.arange(5.0)) == 20
    return bool(compiled.stats.cache_misses)


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "cache")
    return cache.FOLDER


def test_a_damaged_file_is_compiled_again_and_mended(folder):
    assert [launch(), launch()] == [True, False]
    (file,) = folder.iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:500], whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]):
        file.write_bytes(damaged)
        assert [launch(), launch()] == [True, False]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache_is_read_but_not_needed(folder, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", refuse)
        assert launch()
        assert not any(folder.iterdir())
    launch()
    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert not launch()


@pytest.mark.parametrize("part", ["get_host_cpu_name", "get_host_cpu_features"])
def test_each_kind_of_processor_has_its_own_folder(monkeypatch, part):
    here, other = cache._folder(), cache.binding.FeatureMap(imaginary=True)
    monkeypatch.setattr(cache.binding, part, lambda: other)
    assert cache._folder() != here


def test_shipped_code_is_used_and_never_written_to(folder, monkeypatch, tmp_path):
    assert launch()
    monkeypatch.setattr(cache, "SHIPPED", folder.rename(tmp_path / "shipped"))
    assert not launch()
    assert not folder.exists()
    (file,) = cache.SHIPPED.iterdir()
    file.write_bytes(b"damaged")
    assert [launch(), launch(), file.read_bytes()] == [True, False, b"damaged"]


@pytest.mark.parametrize(
    ("lacking", "level"),
    [(None, "x86-64-v4"), ("avx512vl", "x86-64-v3"), ("bmi2", "generic"), ("popcnt", "generic")],
)
def test_a_bundle_takes_the_best_code_that_the_processor_can_run(monkeypatch, tmp_path, lacking, level):
    features = {name: name != lacking for name in shipped.LEVELS["x86-64-v4"]}
    monkeypatch.setattr(shipped.binding, "get_host_cpu_features", lambda: features)
    monkeypatch.setattr(shipped.numba.config, "CPU_NAME", None)
    monkeypatch.setattr(shipped, "ROOT", tmp_path)
    assert shipped.folder() is None
    for name in shipped.LEVELS:
        (tmp_path / name).mkdir()
    assert shipped.folder() == tmp_path / level


WITHOUT_HOOKS = """
import sys, types, numba, numba.extending, numpy as np
names = [f"numba.core.{name}" for name in ("codegen", "compiler", "cpu")]
real = {name: sys.modules[name] for name in names}
sys.modules.update({name: types.ModuleType(name) for name in names})
from engine.kernels import numba_hooks
from engine.kernels.arithmetic import value_at
from engine.kernels.compiled import kernel
sys.modules.update(real)
del numba.core.compiler.CompileResult._reduce, numba.core.compiler.CompileResult._rebuild

@kernel
def median(values):
    return value_at(values, 1.0)

print(numba_hooks.CALLEE_OPTIONS, median(np.array([9.0, 1.0, 4.0])))
"""


def test_a_numba_without_the_private_hooks_still_compiles(tmp_path):
    (script := tmp_path / "script.py").write_text(WITHOUT_HOOKS)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.check_output([sys.executable, script], env=environment, text=True) == "{} 4.0\n"
