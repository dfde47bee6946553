"""A simulated motor portfolio: policies that were in force for up to a year, their claims, and what those cost."""

import numpy as np

from engine.common.arrays import Floats
from engine.data.draws import normals, uniforms

COST_UNIFORMS = 12  # after the five that every case has
_WHOLE_YEARS, _SHORTEST = 0.4, 0.1
_MOST_CLAIMS = 100


def claim_frequency(columns: Floats) -> Floats:
    """Claims in a year. The effects of age and distance multiply, as they do in a tariff."""
    age, distance = columns
    risk = 1 + 5 * np.exp(-(age - 18) / 8) + 1.5 * np.clip((age - 65) / 20, 0, None)
    return np.array([0.1 * risk * (distance / 15) ** 1.2])


def yearly_cost(columns: Floats) -> Floats:
    """The pure premium: the frequency, times a mean claim that is dearer for young drivers."""
    return np.asarray(claim_frequency(columns) * (1_800 + 1_200 * np.exp(-(columns[0] - 18) / 12)))


def years_insured(chance: Floats) -> Floats:
    return np.asarray(np.minimum(_SHORTEST + (1 - _SHORTEST) * chance[4] / (1 - _WHOLE_YEARS), 1).round(2))


def claim_counts(frequency: Floats, chance: Floats, noise: float, outliers: float) -> Floats:
    """Poisson counts. Noise is how much drivers differ in ways that no feature shows, which leaves the mean alone."""
    spread = 2 * noise
    mean = frequency * years_insured(chance) * np.exp(spread * normals(chance[0], chance[1]) - spread**2 / 2)
    counts, term = np.zeros(mean.shape), np.exp(-mean)
    below = term
    for count in range(1, _MOST_CLAIMS):  # the distribution function, inverted
        if not (has_more := chance[2] > below).any():
            break
        counts, term = counts + has_more, term * mean / count
        below = below + term
    return np.asarray(counts + (chance[3] < outliers) * np.ceil(5 + 5 * chance[1]))


def claim_costs(counts: Floats, chance: Floats) -> Floats:
    """In mean claims. Each claim's size is exponential, so that without noise the total is Tweedie."""
    means = np.cumsum(-np.log(chance[5:]), axis=0) / np.arange(1, COST_UNIFORMS + 1)[:, None]
    drawn = np.clip(counts, 1, COST_UNIFORMS).astype(np.int64) - 1
    return np.asarray(counts * means[drawn, np.arange(chance.shape[1])])


def rate_quantile(frequency: Floats, level: float, noise: float, of_costs: bool) -> Floats:
    """It has no formula, so it is read from many simulated policies at each of some frequencies."""
    chance = uniforms((0,), 4_000, 5 + COST_UNIFORMS)
    stations = np.geomspace(frequency.min(), frequency.max(), 60)
    years, counts = years_insured(chance), claim_counts(stations[:, None], chance, noise, 0)
    rates = (claim_costs(counts, chance) if of_costs else counts) / years
    quantiles = np.quantile(rates, level, axis=1, weights=years, method="inverted_cdf")
    return np.asarray(np.interp(frequency, stations, quantiles))
