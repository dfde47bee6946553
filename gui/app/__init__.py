"""Start-up, the window and its menus: the only place that knows every feature."""
