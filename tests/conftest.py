import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests import folders_in

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # where that platform does not look for the system's fonts
    os.environ.setdefault("QT_QPA_FONTDIR", rf"{os.environ['WINDIR']}\Fonts")
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compiled_engine():
    """Each kernel, with the signatures that a bundle ships."""
    from engine.first_calls import call_every_kernel
    from engine.kernels.compiled import is_compiler_on
    from engine.warm_up import warm_up

    warm_up()
    return call_every_kernel() if is_compiler_on() else {}


@pytest.fixture(autouse=True)
def only_shipped_signatures(compiled_engine):
    """Whatever a test does, a bundle could do without compiling."""
    known = {kernel: kernel.signatures for kernel in compiled_engine}
    yield
    added = {kernel: kernel.signatures[len(before) :] for kernel, before in known.items()}
    added = {kernel.py_func.__name__: signatures for kernel, signatures in added.items() if signatures}
    assert not added, "Convert these arguments before the call, or add such a call to engine/first_calls.py."


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test meets another's settings or recovered work."""
    for name, folder in folders_in(tmp_path_factory.mktemp("home")).items():
        monkeypatch.setenv(name, folder)
