"""The card above the verdict: AdaBoost's α for classes, and the loss for a number."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.comparison import ModelResult
from engine.ensembles.adaboost import EPSILON_CLIP
from engine.ensembles.losses import Loss, regression_loss_curves
from gui.plots.alpha_plot import AlphaPlot
from gui.plots.loss_plot import LossPlot
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.basic import Card, Line


def alpha_formula(epsilon: float, alpha: float, classes: int) -> str:
    result = f"{alpha:.3f}".replace("-", "−")
    if not EPSILON_CLIP < epsilon < 1 - EPSILON_CLIP:
        return f"ε = {epsilon:.0f}: α is held at {result}"
    digits = 3 if 0.001 <= epsilon <= 0.999 else 6
    return f"α = ½ ln({f'{classes - 1} × ' * (classes > 2)}{1 - epsilon:.{digits}f} / {epsilon:.{digits}f}) = {result}"


class _SideCard(Card):
    def __init__(self, title: str, plot: AlphaPlot | LossPlot) -> None:
        super().__init__(title)
        self.caption = Line("", "small", colour=theme.current().text)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body.addWidget(plot, 1)
        self.body.addWidget(self.caption)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class AlphaCard(_SideCard):
    def __init__(self, session: Session) -> None:
        self.plot = AlphaPlot()
        super().__init__("AdaBoost: a learner's say", self.plot)
        self._session = session
        self._home: int | None = None  # where the timeline returns to after a hover
        self.plot.round_hovered.connect(self._preview)
        self.plot.round_picked.connect(self._pick)

    def show_rounds(self, result: ModelResult) -> None:
        epsilon, alpha, classes, current = (
            result.fit.epsilon,
            result.fit.alpha,
            len(result.fit.classes),
            len(result.shown),
        )
        self.plot.set_rounds(epsilon, alpha, classes, current)
        if current:
            self.caption.setText(alpha_formula(epsilon[current - 1], alpha[current - 1], classes))
        else:
            self.caption.setText("α = ½ ln((1 − ε) / ε)" + " + ½ ln(K − 1)" * (classes > 2))

    def _preview(self, round_: int | None) -> None:
        if round_ is not None:
            self._home = self._session.position if self._home is None else self._home
            self._session.set_position(round_)
        elif self._home is not None:
            self._session.set_position(self._home)
            self._home = None

    def _pick(self, round_: int) -> None:
        self._home = round_
        self._session.set_position(round_)


class LossCard(_SideCard):
    def __init__(self) -> None:
        self.plot = LossPlot()
        super().__init__("Gradient boosting's loss", self.plot)
        self._curves = regression_loss_curves()

    def show_loss(self, loss: Loss) -> None:
        self.plot.set_losses(*self._curves, loss.label)
        self.caption.setText(loss.formula)
