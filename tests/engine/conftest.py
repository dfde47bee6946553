import pytest

from engine.ensembles.ensemble import Ensemble
from engine.kernels.compiled import is_compiler_on


@pytest.fixture(autouse=True)
def skip_long_fits_without_the_compiler(monkeypatch, request):
    """As plain Python the kernels are about a thousand times slower."""
    start_run, spent = Ensemble.start_run, []

    def start_if_short(model, train, validation):
        run = start_run(model, train, validation)
        spent.append(run.member_cost * model.member_count)
        if sum(spent) > 6e5:
            pytest.skip("too slow without the compiler")
        return run

    if not is_compiler_on():
        if request.node.get_closest_marker("slow_as_python"):
            pytest.skip("too slow without the compiler")
        monkeypatch.setattr(Ensemble, "start_run", start_if_short)
