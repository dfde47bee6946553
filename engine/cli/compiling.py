import argparse

from engine.cli.progress import progress_bar
from engine.warm_up import warm_up


def compile_engine(_: argparse.Namespace | None = None) -> None:
    with progress_bar("Compiling the engine, only this once") as show:
        warm_up("all", show)
