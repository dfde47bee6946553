"""Build dist/ensemble-lab/, a folder that needs no Python, for the system that this runs on. Then pack it.

It needs the project's dependencies and its extra `bundle`. Nothing is taken from an installed copy of the project.
"""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from windows_installer import make_installer

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
WORK, DIST = PROJECT / "build" / "bundle", PROJECT / "dist"
FOLDER, APP = DIST / "ensemble-lab", DIST / "Ensemble Lab.app"
ICON = PROJECT / "resources" / "icon.svg"
VERSION = runpy.run_path(str(PROJECT / "engine" / "common" / "version.py"))["__version__"]


def run(*command: str | Path, **environment: str) -> None:
    subprocess.run(command, cwd=PROJECT, env=os.environ | environment, check=True)


def draw_icons() -> None:
    image, buffer = QImage(1024, 1024, QImage.Format.Format_ARGB32), QBuffer()
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(buffer, "PNG")
    icon = Image.open(BytesIO(buffer.data().data()))
    icon.save(WORK / "icon.ico")
    padded = Image.new("RGBA", icon.size)  # macOS leaves a margin round every icon
    padded.paste(icon.resize((824, 824)), (100, 100))
    padded.save(WORK / "icon.icns")


def freeze() -> None:
    places = ["--distpath", DIST, "--workpath", WORK / "pyinstaller"]
    options = ["--noconfirm", "--log-level", "WARN", *places]
    run(sys.executable, "-m", "PyInstaller", *options, HERE / "ensemble-lab.spec", PYTHONPATH=str(PROJECT))
    (FOLDER / "_internal" / "licences").rename(FOLDER / "licences")
    if sys.platform == "win32":
        # A terminal prefers .com to .exe, and a double click finds the one that opens no console.
        (FOLDER / "console.exe").rename(FOLDER / "ensemble-lab.com")
    elif sys.platform == "linux":
        shutil.copytree(HERE / "linux", FOLDER, dirs_exist_ok=True)
        shutil.copy(ICON, FOLDER / "desktop" / "ensemble-lab.svg")
        # Not numpy's and Pillow's libraries: they were patched, and may not load once stripped.
        libraries = [path for path in FOLDER.rglob("*.so*") if not path.is_symlink()]
        run("strip", "--strip-unneeded", *(path for path in libraries if path.parent.suffix != ".libs"))


def pack() -> Path:
    name = (
        f"ensemble-lab-{VERSION}-{platform.system().replace('Darwin', 'macos')}-{platform.machine()}".lower()
    )
    if sys.platform == "win32":
        return make_installer(FOLDER, WORK / "icon.ico", VERSION)
    if sys.platform == "darwin":
        run("ditto", "-c", "-k", "--keepParent", APP, DIST / f"{name}.zip")  # it keeps links and signatures
        return DIST / f"{name}.zip"
    run(
        "tar",
        "--owner=0",
        "--group=0",
        "-cJf",
        DIST / f"{name}.tar.xz",
        "-C",
        DIST,
        FOLDER.name,
        XZ_OPT="-T0",
    )
    return DIST / f"{name}.tar.xz"


def report(path: Path) -> None:
    files = [each for each in (path, *path.rglob("*")) if each.is_file() and not each.is_symlink()]
    print(
        f"{path.relative_to(PROJECT)}: {sum(each.stat().st_size for each in files) / 1e6:.0f} MB", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-pack", action="store_true", help="stop once the folder is built")
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    run(sys.executable, HERE / "compile_kernels.py", WORK, PYTHONPATH=str(PROJECT))
    draw_icons()
    print("Freezing the program", flush=True)
    freeze()
    report(FOLDER)
    if not options.no_pack:
        report(pack())


if __name__ == "__main__":
    main()
