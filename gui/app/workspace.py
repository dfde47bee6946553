from gui.views.workspace import Workspace as Workspace  # OLD
