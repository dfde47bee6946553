"""Random actions on the real window: `python -m tests.gui.monkey [ACTIONS] [SEED]`."""
