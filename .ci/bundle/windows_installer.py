"""Pack a Windows bundle as a per-user installer. It needs NSIS, which also runs on Linux."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

from PIL import Image


def make_installer(folder: Path, icon: Path, version: str) -> Path:
    """It is written beside the folder."""
    folder, usual_place = folder.resolve(), Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (makensis := shutil.which("makensis") or shutil.which("makensis", path=usual_place)):
        sys.exit("The installer is made by NSIS, whose makensis was not found.")
    installer = folder.with_name(f"ensemble-lab-{version}-windows-x64-setup.exe")
    contents = sorted(folder.rglob("*"), reverse=True)  # a folder's files come before it
    with tempfile.TemporaryDirectory() as scratch:
        removals = Path(scratch, "removals.nsh")
        removals.write_text("".join(removal(path, folder) for path in contents), "utf-8")
        draw_side_picture(icon, side_picture := Path(scratch, "side.bmp"))
        values = {
            "FILES": folder / "*",
            "REMOVALS": removals,
            "ICON": icon.resolve(),
            "SIDE_PICTURE": side_picture,
            "INSTALLER": installer,
            "VERSION": version,
            "NUMERIC_VERSION": ".".join([*re.findall(r"\d+", version)[:3], "0"]),
            "KILOBYTES": sum(path.stat().st_size for path in contents if path.is_file()) // 1024,
        }
        definitions = [f"-D{name}={value}" for name, value in values.items()]
        script = Path(__file__).with_suffix(".nsi")
        subprocess.run([makensis, "-V2", "-WX", "-INPUTCHARSET", "UTF8", *definitions, script], check=True)
    return installer


def draw_side_picture(icon: Path, path: Path) -> None:
    """For the last page, at twice its usual size."""
    picture, emblem = Image.new("RGB", (328, 628), "#eef0f4"), Image.open(icon).resize((192, 192))
    picture.paste(emblem, (68, 68), emblem)
    picture.save(path)


def removal(path: Path, folder: Path) -> str:
    """Each file goes by name, and a folder only if it is empty, so whatever the user put there stays."""
    name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
    return f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n'


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("icon", type=Path)
    parser.add_argument("version")
    print(make_installer(**vars(parser.parse_args())))
