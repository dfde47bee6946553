"""Use a bundle as a student would, with no Python on the path and no files of theirs. It fails if anything compiles.

On Linux the bundle is first put in a read-only folder, the window opens under Xvfb, and root becomes nobody.
This file needs only the standard library.
"""

import argparse
import configparser
import json
import os
import platform
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

SMALL = ["--iterations", "20", "--forest-size", "10"]
SCORE = ["score", "validation.csv", "--target", "observed"]
SPREADSHEET, EXPERIMENT, TABLE = "häuser 房.xlsx", "week 1 λ.elab", "houses.csv"


def check(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


class Student:
    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home = program, home
        self.console = program.with_suffix(".com") if sys.platform == "win32" else program
        self.user = {"user": 65534, "group": 65534, "extra_groups": []} if is_root() else {}
        kept = {
            name: value for name, value in os.environ.items() if name.startswith(("SYSTEM", "WIN", "DISPLAY"))
        }
        folders = ("HOME", "USERPROFILE", "TEMP", "WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
        self.environment = kept | dict.fromkeys(folders, str(home))
        self.environment |= {
            "PATH": str(Path(kept.get("SYSTEMROOT", home), "System32")),
            "LANG": "C.UTF-8",
            "NUMBA_CHROME_TRACE": str(home / "compiled.json"),  # numba lists each pass that it runs
        }

    def run(self, *command: str | Path, **environment: str) -> str:
        options = {"env": self.environment | environment, "cwd": self.home, "timeout": 1800, **self.user}
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", **options
        )
        is_fine = done.returncode == 0 and "Traceback" not in done.stderr
        check(is_fine, f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def take(self, name: str) -> dict | list:
        """What the last run wrote."""
        check((self.home / name).exists(), f"The program wrote no {name}.")
        content = json.loads((self.home / name).read_text("utf-8"))
        (self.home / name).unlink()
        return content

    def compiled(self) -> set[str]:
        return {event["args"]["qualname"] for event in self.take("compiled.json")}

    def type(self, *words: str, **environment: str) -> str:
        printed = self.run(self.console, *words, **environment)
        check(not (names := self.compiled()), f"{' '.join(words)} compiled {names}")
        return printed

    def use_window(self, job: str, *command: str | Path) -> dict:
        script = shutil.copy(Path(__file__).with_name("drive_window.py"), self.home)
        self.run(
            *command, ENSEMBLE_LAB_STARTUP=script, SMOKE_JOB=job, SMOKE_SAVE_AS=str(self.home / EXPERIMENT)
        )
        seen = self.take("seen.json")
        check("failure" not in seen, f"{job}: {seen.get('failure')}")
        check(not (names := self.compiled()), f"{job} compiled {names}")
        return seen

    def opening_command(self, file: Path) -> list[str]:
        """What a double click on the file runs."""
        if sys.platform != "linux":
            return [str(self.program), str(file)]
        self.run(self.program.with_name("add-to-menu.sh"), PATH=os.defpath)
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(self.home / ".local/share/applications/ensemble-lab.desktop", "utf-8")
        return [str(file) if word == "%f" else word for word in shlex.split(entry["Desktop Entry"]["Exec"])]


def is_root() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


def write_tables(home: Path) -> None:
    draw, rows = random.Random(1), [["area", "district", "price"]]
    for _ in range(200):
        area, district = draw.randint(30, 200), draw.randrange(3)
        price = round(3.1 * area + 90 * district + draw.gauss(0, 20), 1)
        rows.append([area, ("Süd", "Côte", "Nord")[district], price])
    (home / TABLE).write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "cp1252")

    def cell(value: str | float) -> str:
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    schemas = "http://schemas.openxmlformats.org"
    main, kinds = f'xmlns="{schemas}/spreadsheetml/2006/main"', f"{schemas}/officeDocument/2006/relationships"
    link = (
        f'<Relationships xmlns="{schemas}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{kinds}/{{}}" Target="{{}}"/></Relationships>'
    )
    cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    with zipfile.ZipFile(home / SPREADSHEET, "w") as book:
        book.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/sheet1.xml"))
        sheets = '<sheets><sheet name="Houses" sheetId="1" r:id="r1"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook {main} xmlns:r="{kinds}">{sheets}</workbook>')
        book.writestr(
            "xl/worksheets/sheet1.xml", f"<worksheet {main}><sheetData>{cells}</sheetData></worksheet>"
        )


def try_window(student: Student) -> list[str]:
    """Returns the levels of processor that this machine can run."""
    start = time.time()
    saved = student.use_window("drop_and_save", student.program)
    seconds = saved["curves_at"] - start
    print(
        f"The first launch showed curves after {seconds:.1f} s ({saved['platform']}, {saved['level']} code)."
    )
    check(saved["platform"] in ("xcb", "windows", "cocoa"), "The window was not on a screen.")
    check(saved["level"] == saved["levels"][0], f"This processor can run {saved['levels'][0]} code.")
    # The prices vary by 170, and their noise is 20.
    check(saved["data"] == SPREADSHEET and max(saved["scores"].values()) < 50, f"The drop gave {saved}")
    reopened = student.use_window("reopen", *student.opening_command(student.home / EXPERIMENT))
    check(reopened["rate"] == 0.25 and reopened.items() <= saved.items(), f"{saved} reopened as {reopened}")
    print("A dropped spreadsheet was fitted, saved, and reopened with the same scores.")
    return saved["levels"]


def try_commands(student: Student) -> None:
    compared = student.type("compare", TABLE, *SMALL, "--tune", "--predictions", "validation.csv")
    check("Gradient boosting" in compared, "compare named no model.")
    student.type("fit", EXPERIMENT, "-o", "houses.elmodel")
    student.type("predict", "houses.elmodel", TABLE, "-o", "predicted.csv")
    check(len((student.home / "predicted.csv").read_bytes().splitlines()) == 201, "predict lost rows.")
    check("RMSE" in student.type(*SCORE), "score gave no score.")
    check("Bootstrap" in student.type("lessons").title(), "The lessons are not listed.")
    for suffix, mark in {"png": b"PNG", "svg": b"<svg", "pdf": b"%PDF", "gif": b"GIF8"}.items():
        student.type("export", "--iterations", "3", "--forest-size", "3", "-o", f"figure.{suffix}")
        check(mark in (student.home / f"figure.{suffix}").read_bytes()[:300], f"The {suffix} is not one.")
    print("Every command ran.")


def try_levels(student: Student, levels: list[str]) -> None:
    for data in (["penguins", "--metric", "log_loss"], ["concrete", "--loss", "huber"], ["motor"]):
        words = "compare", "--json", *SMALL, "--dataset", *data
        results = {student.type(*words, NUMBA_CPU_NAME=level) for level in levels}
        check(len(results) == 1, f"The levels {levels} give different numbers on {data[0]}.")
    print(f"The same numbers came from {', '.join(levels)} code.")


def try_compiling(student: Student) -> None:
    """With no code for its processor the program must still work, and this test must notice."""
    other = "x86-64" if platform.machine().lower() in ("x86_64", "amd64") else "cortex-a53"
    student.run(student.console, *SCORE, NUMBA_CPU_NAME=other)
    check(student.compiled(), "This test cannot tell when the program compiles.")
    print("Nothing compiled, until it was made to.")


def install_read_only(bundle: Path, scratch: Path, cleanup: ExitStack) -> Path:
    place = scratch / "my programs é"
    if bundle.name.endswith(".tar.xz"):
        place.mkdir()
        subprocess.run(["tar", "-xf", bundle, "-C", place], check=True)
    else:
        shutil.copytree(bundle.parent, place / "ensemble-lab", symlinks=True)
    cleanup.callback(subprocess.run, ["chmod", "-R", "u+w", place])
    subprocess.run(["chmod", "-R", "a-w", place], check=True)
    return place / "ensemble-lab" / "ensemble-lab"


def start_screen(cleanup: ExitStack) -> None:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x900x24"]
    server = cleanup.enter_context(
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    )
    cleanup.callback(server.terminate)
    os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path, help="the program, or on Linux its archive")
    parser.add_argument(
        "--quick", action="store_true", help="only the first launch, the drop and the reopening"
    )
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="keep pictures of the window here")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()
        (home := scratch / "home of Zoë").mkdir()
        program = options.bundle.resolve()
        if sys.platform == "linux":
            program = install_read_only(program, scratch, cleanup)
            start_screen(cleanup)
        if is_root():
            scratch.chmod(0o755)
            os.chown(home, 65534, 65534)
        if options.pictures:
            options.pictures.mkdir(parents=True, exist_ok=True)
            cleanup.callback(lambda: [shutil.copy(each, options.pictures) for each in home.glob("*.png")])
        write_tables(home)
        student = Student(program, home)
        levels = try_window(student)
        if not options.quick:
            seen = student.use_window("tour", program)
            print(f"The window showed {seen['pages']} pages and {seen['losses']} losses.")
            try_commands(student)
            try_levels(student, levels)
            try_compiling(student)
    print("The bundle works.")


if __name__ == "__main__":
    main()
