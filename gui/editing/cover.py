from gui.views.canvas_overlay import CanvasOverlay as Cover

__all__ = ["Cover"]
