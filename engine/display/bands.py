"""A model's prediction band along one feature, and the share of the validation cases that it really holds."""

from dataclasses import dataclass

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.display.maps import Grid
from engine.ensembles.bands import prediction_band
from engine.ensembles.fit import Fit


@dataclass(frozen=True, eq=False)
class BandOnGrid:
    limits: Floats  # (2, cells)
    promised: float
    measured: float | None  # None without validation cases

    @property
    def text(self) -> str:
        holds = "" if self.measured is None else f" holds {self.measured:.0%}"
        return f"{self.promised:.0%} band{holds}"


def band_on(fit: Fit, grid: Grid, validation: Dataset, promised: float) -> BandOnGrid | None:
    """None for a model that cannot give quantiles."""
    if not (fit.model.has_out_of_bag or fit.model.for_quantile(promised)):
        return None

    def make() -> BandOnGrid:
        band = prediction_band(fit, promised)
        measured = band.coverage(validation) if len(validation) else None
        return BandOnGrid(band.limits(grid.columns), promised, measured)

    return CACHE.get(fit.run, (band_on, grid, validation, len(fit), promised), make, is_spare=True)
