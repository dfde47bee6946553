"""The window. It draws what the engine computes, and does no statistics of its own."""

# pyqtgraph takes whichever Qt binding is already imported.
import PySide6.QtWidgets  # noqa: F401
