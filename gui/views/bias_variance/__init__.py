"""Where does the error come from?"""

from gui.views.bias_variance.view import BiasVarianceView

__all__ = ["BiasVarianceView"]
