"""The licences of all that a bundle contains, gathered from where each file came from."""

import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from contents import is_from_system

HERE = Path(__file__).parent
PROJECT = HERE.parents[1]
_NOTICE_WORDS = ("licen", "copying", "notice", "sboms")
_INTRODUCTION = """\
Ensemble Lab is under the MIT licence. It contains the parts below, each with its notices in the folder of that name.

Qt and Qt for Python (PySide6 and shiboken6) are copyright The Qt Company Ltd. and other contributors. They are used
unchanged, under the GNU Lesser General Public License version 3, which adds to the GNU General Public License
version 3; both texts are in the folder Qt. They are separate libraries, in the program's folders PySide6 and
shiboken6, and you may replace them with your own builds. Their source is at https://code.qt.io, and the code of
others within them is listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
On Linux they come with ICU, whose licence is in the folder Qt too.

"""


def gather(sources: Iterable[str], folder: Path) -> None:
    """Fill the folder with the notices for these files. It fails for a package that has none."""
    sources = set(sources)
    parts = {
        "Ensemble Lab": [
            PROJECT / "LICENSE",
            PROJECT / "resources" / "data" / "CREDITS.md",
        ],
        "Inter": [PROJECT / "resources" / "fonts" / "LICENSE.txt"],
        f"Python {platform.python_version()}": _python_notices(),
        "Qt": list((HERE / "licences").iterdir()),  # its wheels come without them
        **_package_notices(sources),
        **_system_notices(filter(is_from_system, sources)),
    }
    shutil.rmtree(folder, ignore_errors=True)
    for name, files in parts.items():
        if not files:
            sys.exit(f"The bundle would contain {name} without its licence.")
        root = _common_folder(files)
        for file in files:
            (target := folder / name / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    (folder / "README.txt").write_text(
        _INTRODUCTION + "\n".join(sorted(parts, key=str.lower)) + "\n", "utf-8"
    )


def _common_folder(files: list[Path]) -> Path:
    return next(folder for folder in files[0].parents if all(file.is_relative_to(folder) for file in files))


def _python_notices() -> list[Path]:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    return next(filter(None, (list(Path(folder).glob("LICENSE*")) for folder in folders)), [])


def _package_notices(sources: set[str]) -> dict[str, list[Path]]:
    """PyInstaller is among them, for its loader."""
    notices, used = {}, set(map(Path, sources))
    for package in metadata.distributions():
        files = {file: Path(package.locate_file(file)) for file in package.files or ()}
        if package.name != "ensemble-lab" and not used.isdisjoint(files.values()):
            found = [
                path
                for file, path in files.items()
                if file.parts[0].endswith("-info")
                and any(word in str(file).lower() for word in _NOTICE_WORDS)
            ]
            if package.name.lower().startswith(("pyside6", "shiboken6")):  # it names the licence, at least
                found = [path for path in files.values() if path.name == "METADATA"]
            notices[f"{package.name} {package.version}"] = found
    return notices


def _system_notices(libraries: Iterable[str]) -> dict[str, list[Path]]:
    """Debian and Ubuntu keep one for each package."""
    notices = {}
    for library in libraries:
        owners = subprocess.check_output(["dpkg-query", "--search", f"*/{Path(library).name}"], text=True)
        package = owners.partition(":")[0]
        notices[package] = list(Path("/usr/share/doc", package).glob("copyright"))
    return notices
