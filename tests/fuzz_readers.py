"""Feeds damaged files to the readers. Each must end in a result or an InputError, in bounded time and memory.

Run `python -m tests.fuzz_readers --count 3000 --keep FOLDER [FILE...]`. Files add to the built-in examples.
"""

import argparse
import io
import multiprocessing
import random
import re
import tempfile
import traceback
import warnings
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from engine.common.errors import InputError
from engine.experiment import Experiment
from engine.lessons.reader import read_lesson
from engine.reports.predictions import save_model_predictions
from engine.saving.files import open_document
from engine.saving.model_file import open_model
from engine.tables import AmbiguityError, ReadOptions, TableSource, read_table
from engine.tables.overview import Overview
from tests.engine.tables.test_workbooks import ods, ods_row, xlsx

MEMORY, SECONDS = 3 * 2**30, 20
ROOT = Path(__file__).parent.parent
MODELS = ROOT / "tests/engine/predicting/version_1"
KINDS = {".csv": "text", ".elab": "experiment", ".elmodel": "model", ".toml": "lesson"}
VALUES = (
    b"0 -1 1e308 -1e308 1e-320 1e999 nan inf 4294967296 99999999999999999999 9999-99-99 0001-01-01".split()
)
VALUES += [
    b"",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b'""',
    b"Total",
    b"=1",
    b"25:61",
    b"1.234",
    b"XFD9",
    b"9" * 5000,
]
MARKS = [*(bytes([mark]) for mark in b"\0\n\r\t\"',;|<>&[{\\\xff"), "²٣İ\u2028".encode(), b"[" * 900]


def examples(folder):
    rows = [("id", "day", "town", "price", "share", "y")]
    rows += [
        (at, f"2024-01-{at:02}", "äbc"[at % 3], f"${at * 37 % 11}.5", f"{at % 7}%", at % 2)
        for at in range(1, 29)
    ]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    european = "Prices\n\n" + text.replace(",", ";").replace(".", ",") + "\nTotal;;;150;84;14"
    cells = {
        f"{letter}{at}": cell
        for at, row in enumerate(rows, 1)
        for letter, cell in zip("ABCDEF", row, strict=True)
    }
    sheet = "".join(ods_row(f'office:value-type="float" office:value="{at}"', columns=2) for at in range(9))
    files = [xlsx(folder, "C2:C4", One=cells), ods(folder, sheet)]
    files += sorted(ROOT.glob("tests/engine/saving/version_1/*.elab"))
    files += sorted(MODELS.glob("*.elmodel"))
    files += sorted(ROOT.glob("resources/lessons/*/[0-9]*.toml"))
    texts = text.encode(), european.encode("cp1252"), text.replace(",", "\t").encode("utf-16")
    return [(".csv", text) for text in texts] + [(path.suffix, path.read_bytes()) for path in files]


def mutated(content, chance):
    """Most changes to a zip file go inside one of its members, or its checksums would stop them all."""
    if not content.startswith(b"PK") or chance.random() < 0.15:
        return _damaged(content, chance)
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        parts = old.infolist()
        victim = chance.choices(parts, [min(part.file_size, 2000) + 1 for part in parts])[0]
        for part in parts:
            new.writestr(
                part.filename, _damaged(old.read(part), chance) if part is victim else old.read(part)
            )
    return packed.getvalue()


def _damaged(content, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(content) + 1)
        stop, words = start + chance.choice([1, 4, 60]), list(re.finditer(rb'[-\d.]+|"[^"\n]*"', content))
        if words and chance.random() < 0.5:
            start, stop = chance.choice(words).span()
            new = chance.choice([*VALUES, *(word[0] for word in chance.choices(words, k=12))])
        else:
            repeated = content[start:stop] * chance.choice([2, 300])
            new = chance.choice([b"", repeated, chance.randbytes(stop - start), chance.choice(MARKS)])
        content = content[:start] + new + (content[stop:] if chance.random() < 0.95 else b"")
    return content


def read(path):
    if path.suffix == ".toml":
        read_lesson(path)
    elif path.suffix == ".elab":
        open_document(path)
    elif path.suffix == ".elmodel":  # one that is accepted must be safe to use, too
        save_model_predictions(
            open_model(path), read_table(MODELS / "new.csv"), path.with_name("out.txt"), lambda _: None
        )
    else:
        source = TableSource.guess(_answered(path, ReadOptions()))
        list(Overview(source, source.split(Experiment().sampling)).summarise())


def _answered(path, options):
    """A question must be one that its answer settles, or this recurses without end."""
    try:
        return read_table(path, options=options)
    except AmbiguityError as question:
        choices = list(question.choices)
        return _answered(
            path, replace(options, **{question.option: choices[path.stat().st_size % len(choices)]})
        )


def _serve(pipe, reader):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    warnings.simplefilter("error", RuntimeWarning)
    pipe.send("ready")
    while True:
        path = pipe.recv()
        try:
            reader(path)
            pipe.send("read")
        except InputError as error:
            pipe.send("ran out of memory" if isinstance(error.__cause__, MemoryError) else "refused")
        except BaseException as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            pipe.send(f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}")


class Child:
    """A process that reads files. If one hangs it or kills it, another takes its place."""

    def __init__(self, reader=read, seconds=SECONDS):
        self._reader, self._seconds, self._process = reader, seconds, None

    def outcome(self, path):
        if self._process is None:
            self._start()
        self._pipe.send(path)
        try:
            if self._pipe.poll(self._seconds):
                return self._pipe.recv()
            outcome = "took too long"
        except (EOFError, ConnectionError):
            outcome = "killed the process"
        self.stop()
        return outcome

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._reader), daemon=True)
        self._process.start()
        theirs.close()
        self._pipe.recv()


def fuzz(count, seed, folder, more=()):
    """How often each kind of file had each outcome. The inputs that failed stay in `folder`."""
    kinds, outcomes, child = {}, Counter(), Child()
    for suffix, content in [*examples(folder), *((path.suffix, path.read_bytes()) for path in more)]:
        kinds.setdefault(KINDS.get(suffix, "workbook"), []).append((suffix, content))
    try:
        for number in range(count):
            chance, kind = random.Random(f"{seed} {number}"), sorted(kinds)[number % len(kinds)]
            suffix, content = chance.choice(kinds[kind])
            (path := folder / f"{number}{suffix}").write_bytes(mutated(content, chance))
            outcomes[kind, outcome := child.outcome(path)] += 1
            if outcome in ("read", "refused"):
                path.unlink()
            else:
                print(f"{path}: {outcome}", flush=True)
    finally:
        child.stop()
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where the inputs that fail are left")
    options = parser.parse_args()
    (folder := options.keep or Path(tempfile.mkdtemp())).mkdir(exist_ok=True)
    outcomes = fuzz(options.count, options.seed, folder, options.files)
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind}: {count:,} {outcome}")
    return any(outcome not in ("read", "refused") for _, outcome in outcomes)


if __name__ == "__main__":
    raise SystemExit(main())
