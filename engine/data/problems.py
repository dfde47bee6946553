"""The simulated problems. Each turns uniform numbers into cases, and knows the truth behind them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Floats
from engine.data import portfolio
from engine.data.draws import normals

Ranges = tuple[tuple[float, float], ...]
Shape = Callable[[Floats], Floats]

UNIFORMS_PER_CASE = 20


@dataclass(frozen=True)
class Problem:
    name: str
    title: str
    description: str
    ranges: Ranges  # where each feature's values lie, for the axes
    truth: Shape  # columns to each class's probability (classes, cases), or to the mean outcome (1, cases)
    classes: tuple[str, ...] = ()
    spread: float = 0.0  # the standard deviation that 100% noise would add to a number
    skewed: bool = False  # noise multiplies the outcome, so that it has a heavy tail
    has_signal: bool = True  # whether the features say anything about the outcome
    has_thumbnail: bool = True  # the others are reached from lessons, or by name
    # Of policies with an exposure: "poisson" if the outcome is their claims, and "tweedie" if it is what those cost.
    usual_loss: str | None = None
    features: tuple[str, ...] = ()
    target: str = ""  # if it is neither "class" nor "y"
    # Uniforms (UNIFORMS_PER_CASE, cases) to columns, unless they fill the ranges evenly.
    place: Shape | None = None

    def columns(self, uniforms: Floats) -> Floats:
        low, high = np.array(self.ranges).T[:, :, None]
        return self.place(uniforms) if self.place else low + (high - low) * uniforms[: len(low)]


def _blurred_paths(
    name: str, title: str, description: str, paths: list[Shape], blur: float, reach: tuple[float, float]
) -> Problem:
    """Each class lies along a path through the plane, blurred by normal noise."""

    def place(uniforms: Floats) -> Floats:
        chosen = (uniforms[0] * len(paths)).astype(np.int64)
        on_path = np.choose(chosen, [path(uniforms[1]) for path in paths])
        return np.asarray(on_path + blur * normals(uniforms[2:4], uniforms[4:6]))

    def truth(columns: Floats) -> Floats:
        densities = np.array([_density(path, blur, columns) for path in paths]) + 1e-300
        return np.asarray(densities / densities.sum(axis=0))

    ranges = tuple((-end, end) for end in reach)
    return Problem(name, title, description, ranges, truth, tuple("ABC"[: len(paths)]), place=place)


def _density(path: Shape, blur: float, columns: Floats) -> Floats:
    """Up to a constant. Stations half a blur apart make the sum along the path as good as the integral."""
    length = np.hypot(*np.diff(path(np.linspace(0, 1, 200)))).sum()
    count = int(2 * length / blur) + 1
    density = np.zeros(columns.shape[1])
    for x1, x2 in path((np.arange(count) + 0.5) / count).T:
        density += np.exp(((columns[0] - x1) ** 2 + (columns[1] - x2) ** 2) / (-2 * blur**2))
    return density / count


def _arc(radius: float, turns: float, start: float = 0, centre: tuple[float, float] = (0, 0)) -> Shape:
    def path(along: Floats) -> Floats:
        angle = 2 * np.pi * (start + turns * along)
        return np.array([centre[0] + radius * np.cos(angle), centre[1] + radius * np.sin(angle)])

    return path


def _spiral_arm(start: float) -> Shape:
    return lambda along: (0.25 + 1.5 * along**0.7) * _arc(1, 1.25, start)(along**0.7)


def _two_classes(second: Callable[[Floats], Floats]) -> Shape:
    return lambda columns: np.array([1.0 - second(columns), 1.0 * second(columns)])


def _friedman(x: Floats) -> Floats:
    return np.array([10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]])


def _surface(x: Floats) -> Floats:
    hill, hollow = (np.exp(-((x[0] - x1) ** 2 + (x[1] - x2) ** 2)) for x1, x2 in ((0.8, 0.7), (-0.7, -0.6)))
    return np.array([2 * hill - 1.5 * hollow + 0.25 * x[0]])


def _claim_cost(x: Floats) -> Floats:
    age, value = x
    risk = 1 + 1.6 * np.exp(-(age - 18) / 7) + 0.7 * np.clip((age - 65) / 15, 0, None)
    return np.array([(600 + 45 * value) * risk])


_SQUARE, _LINE = ((-2.0, 2.0),) * 2, ((0.0, 10.0),)
_TWO = ("A", "B")
_MOTOR = Problem(
    "motor",
    "Motor claims",
    "Simulated motor policies, each in force for up to a year. Most have no claim, and a few have several.",
    ((18.0, 85.0), (1.0, 40.0)),
    portfolio.claim_frequency,
    has_thumbnail=False,
    usual_loss="poisson",
    features=("driver's age", "yearly km (thousands)"),
    target="claims",
)

PROBLEMS = {
    problem.name: problem
    for problem in (
        _blurred_paths(
            "moons",
            "Moons",
            "Two interlocking half circles that overlap a little.",
            [_arc(1.1, 0.5, 0, (-0.55, -0.28)), _arc(1.1, 0.5, 0.5, (0.55, 0.28))],
            blur=0.2,
            reach=(2.2, 1.9),
        ),
        _blurred_paths(
            "circles",
            "Circles",
            "One ring inside another: a curved boundary that a sum of stumps can draw.",
            [_arc(1.5, 1), _arc(0.6, 1)],
            blur=0.2,
            reach=(2.1, 2.1),
        ),
        Problem(
            "xor",
            "XOR",
            "Opposite quarters share a class. Neither feature says anything alone, so stumps fail.",
            _SQUARE,
            _two_classes(lambda x: x[0] * x[1] > 0),
            _TWO,
        ),
        _blurred_paths(
            "spiral",
            "Spiral",
            "Two arms wound round each other. It takes many splits to follow them.",
            [_spiral_arm(0), _spiral_arm(0.5)],
            blur=0.12,
            reach=(2.1, 2.1),
        ),
        _blurred_paths(
            "blobs",
            "Three blobs",
            "Three classes, each a round cloud that touches the others.",
            [_arc(1, 0, start) for start in (1 / 4, 7 / 12, 11 / 12)],
            blur=0.55,
            reach=(2.5, 2.5),
        ),
        Problem(
            "noise",
            "Pure noise",
            "Every label is a coin flip. There is nothing to learn, and plenty to memorise.",
            _SQUARE,
            _two_classes(lambda x: np.full(x.shape[1], 0.5)),
            _TWO,
            has_signal=False,
        ),
        Problem(
            "spheres",
            "Nested spheres",
            "Ten standard normal features; a case is outside when their squares sum past 9.34 "
            "(Hastie, Tibshirani and Friedman).",
            ((-3.5, 3.5),) * 10,
            _two_classes(lambda x: (x**2).sum(axis=0) > 9.34),
            ("inside", "outside"),
            place=lambda uniforms: normals(uniforms[:10], uniforms[10:]),
        ),
        Problem(
            "wave",
            "Wave",
            "A smooth wave on one feature, which trees must build from steps.",
            _LINE,
            lambda x: np.sin(x) + 0.5 * np.sin(2.1 * x) + 3,
            spread=4,
            features=("x",),
        ),
        Problem(
            "steps",
            "Steps",
            "Five flat steps on one feature: a shape that trees can match exactly.",
            _LINE,
            lambda x: np.array([2, 3.5, 1.5, 4.5, 3])[np.searchsorted([2, 3.5, 6, 8], x)],
            spread=4,
            features=("x",),
        ),
        Problem("surface", "Surface", "A hill and a hollow on a gentle slope.", _SQUARE, _surface, spread=4),
        Problem(
            "friedman",
            "Friedman",
            "Friedman's 1991 test problem: five features matter, two of them together, and five do not.",
            ((0.0, 1.0),) * 10,
            _friedman,
            spread=12.5,
        ),
        Problem(
            "claims",
            "Claim costs",
            "Simulated motor insurance claims. Most are modest, and a few are enormous.",
            ((18.0, 85.0), (2.0, 60.0)),
            _claim_cost,
            skewed=True,
            features=("driver's age", "car value (thousands)"),
            target="claim cost",
        ),
        Problem(
            "diagonal",
            "Diagonal",
            "A straight border that runs along neither axis, so trees must build it from steps.",
            _SQUARE,
            _two_classes(lambda x: x[1] > x[0]),
            _TWO,
            has_thumbnail=False,
        ),
        Problem(
            "gauges",
            "Ten gauges",
            "Ten rough readings of one quantity, and an outcome that is a wave in their mean. "
            "Any gauge can stand in for another, which suits a random forest.",
            _LINE * 10,
            lambda x: 2 * np.sin(x.mean(axis=0, keepdims=True)) + 3,
            spread=4,
            has_thumbnail=False,
            features=tuple(f"gauge {number}" for number in range(1, 11)),
            place=lambda uniforms: 7 * uniforms[0] + 3 * uniforms[1:11],
        ),
        _MOTOR,
        replace(
            _MOTOR,
            name="motor_costs",
            title="Motor claim costs",
            description="What the claims of the simulated motor policies cost. For most it is nothing.",
            truth=portfolio.yearly_cost,
            usual_loss="tweedie",
            target="cost",
        ),
    )
}
