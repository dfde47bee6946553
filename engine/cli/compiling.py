"""Compile the engine now, so that the first launch need not."""

import argparse

from engine.cli.progress import progress_bar
from engine.warm_up import warm_up


def add_options(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(options: argparse.Namespace) -> None:
    compile_engine()


def compile_engine() -> None:
    with progress_bar("Compiling the engine, only this once") as show:
        warm_up("all", show)
