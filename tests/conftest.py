import os
import sys

import pytest
from hypothesis import HealthCheck, settings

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
    """No test reads or writes the user's own settings or recovered work."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
