from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. The bar only shows on a terminal, and only for a long wait."""
    from tqdm import tqdm  # slow to import, and the window seldom needs it

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"
    with tqdm(desc=label, total=1.0, disable=None, delay=0.5, leave=False, bar_format=layout) as bar:

        def report(share: float) -> None:
            bar.update(max(0.0, min(share, 0.9999) - bar.n))

        yield report
