"""A student's day with the installer, from outside: only the mouse, the keys, the screen and the files.

It runs on Linux, and the program under Wine. try-installer starts it. Pictures go to STATE/pictures.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication, QLabel
from smoke_test import SPREADSHEET, check, write_tables
from windows_installer import make_installer

STATE = Path(sys.argv[1])
DIST, PICTURES = STATE / "dist", STATE / "pictures"
DRIVE = Path(os.environ["WINEPREFIX"], "drive_c")
PROFILE = DRIVE / "users" / os.environ["USER"]
DOCUMENTS, INSTALLED = PROFILE / "Documents", PROFILE / "AppData/Local/Programs/Ensemble Lab"
SHORTCUT = PROFILE / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Ensemble Lab.lnk"
APPS_ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\EnsembleLab"
CLASSES = r"HKCU\Software\Classes"
EXPERIMENT, MODEL = DOCUMENTS / "week 1.elab", DOCUMENTS / "модель 1.elmodel"
CURVE_COLOURS = (0x7445C4, 0x00806A, 0xC23352)
PATIENCE = 300  # seconds


def on_windows(path):
    return "C:\\" + "\\".join(path.relative_to(DRIVE).parts)


def wine(*command):
    done = subprocess.run(["wine", *command], cwd=DOCUMENTS, input="", capture_output=True, errors="replace")
    return done.returncode, done.stdout + done.stderr


def double_click(path):
    """Windows' shell decides what to run. Nothing is attached to its standard streams."""
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen(["wine", "start", on_windows(path)], cwd=path.parent, **silent)


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout.strip()


def wait_for(what, find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        if time.monotonic() > deadline:
            photograph("failure")
            check(False, f"{what} did not come. See {PICTURES / 'failure.png'}.")
        time.sleep(0.05)
    return found


def windows_titled(pattern):
    return xdotool("search", "--onlyvisible", "--name", pattern).split()


def window(pattern):
    found = wait_for(f"A window titled {pattern}", lambda: windows_titled(pattern))[-1]
    xdotool("windowactivate", "--sync", found)
    return found


def screen():
    return QApplication.primaryScreen().grabWindow(0).toImage()


def photograph(name):
    screen().save(str(PICTURES / f"{name}.png"))


def wait_until_still():
    def is_still():
        before = screen()
        time.sleep(2)
        return screen() == before

    wait_for("A still screen", is_still)


def shows_curves():
    """Each model's colour reaches across the lower half of the screen."""
    image = screen()
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) & 0xFFFFFF
    lower = pixels[image.height() // 2 :]
    return all((lower == colour).any(axis=0).sum() > 50 for colour in CURVE_COLOURS)


def wait_until_ended():
    subprocess.run(["wineserver", "--wait"], check=True, timeout=PATIENCE)


def quit_program():
    xdotool("key", "ctrl+q")
    wait_until_ended()


def drop(path):
    """A real drag from another program's window, as from a file manager."""

    class FileIcon(QLabel):
        def mousePressEvent(self, event):
            data, drag = QMimeData(), QDrag(self)
            data.setUrls([QUrl.fromLocalFile(path)])
            drag.setMimeData(data)
            drag.exec(Qt.DropAction.CopyAction)

    icon = FileIcon(path.name)
    icon.setWindowFlag(Qt.WindowType.X11BypassWindowManagerHint)
    icon.setGeometry(20, 400, 160, 60)
    icon.show()
    moves = " ".join(f"mousemove {x} 420 sleep 0.3" for x in range(100, 800, 100))
    hand = subprocess.Popen(
        f"xdotool sleep 1 mousemove 60 420 mousedown 1 {moves} sleep 2 mouseup 1 sleep 2".split()
    )
    while hand.poll() is None:
        QApplication.processEvents()
        time.sleep(0.01)
    icon.close()
    QApplication.processEvents()


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.stat().st_size for path in folder.rglob("*") if path.is_file()
    }


def install_older_version():
    """With a file that the new version lacks, and a student's own work beside it."""
    (older := PROFILE / "Downloads/older/_internal").mkdir(parents=True)
    (older / "obsolete.dll").write_text("old")
    check(
        wine(make_installer(older.parent, DIST / "icon.ico", "0.9.0"), "/S")[0] == 0, "0.9.0 did not install."
    )
    check((INSTALLED / "_internal/obsolete.dll").exists(), "0.9.0 is not there.")
    for name in ("my notes.txt", "_internal/моя работа.elab"):
        (INSTALLED / name).write_text("mine")
    return {"my notes.txt": 4, "_internal/моя работа.elab": 4}


def install(installer, students_files):
    double_click(installer)
    window("Ensemble Lab Setup")
    wait_until_still()
    photograph("1 installer")
    xdotool("key", "Return")
    wait_for("The association", lambda: SHORTCUT.exists() and (INSTALLED / "ensemble-lab.exe").exists())
    wait_until_still()
    photograph("2 installed")
    xdotool("key", "alt+o", "Return")  # without opening it
    wait_until_ended()
    found = files_in(INSTALLED)
    check(found.pop("uninstall.exe", 0), "There is no uninstaller.")
    check(found == files_in(DIST / "ensemble-lab") | students_files, "The upgrade left or lost a file.")
    check(installer.name.split("-")[2] in wine("reg", "query", APPS_ENTRY)[1], "Apps & features lacks it.")
    sizes = sum(found.values()) / 1e6, installer.stat().st_size / 1e6
    print("It replaced an older version. Installed: {:.0f} MB. The installer: {:.0f} MB.".format(*sizes))


def use_window(installer):
    subprocess.run(["wineserver", "--persistent=10"], check=True)
    wine("cmd", "/c", "exit")  # Windows itself is up before anybody clicks
    start = time.monotonic()
    double_click(SHORTCUT)
    wait_for("The first curves", shows_curves)
    print(f"The shortcut showed the first curves after {time.monotonic() - start:.1f} s.")
    window("– Ensemble Lab")
    wait_until_still()
    photograph("3 first launch")

    drop(DOCUMENTS / SPREADSHEET)
    window(r"\.xlsx.* Ensemble Lab")
    wait_for("The spreadsheet's curves", shows_curves)
    wait_until_still()
    photograph("4 dropped")
    xdotool("key", "ctrl+s")
    window("Save the experiment")
    wait_until_still()
    photograph("5 saving")
    xdotool("key", "Home", "shift+End")  # Wine does not select the name on offer
    xdotool("type", "--delay", 50, EXPERIMENT.stem)
    xdotool("key", "Return")
    window(f"{EXPERIMENT.stem}.* Ensemble Lab")
    check(EXPERIMENT.exists(), "The experiment is not in Documents.")

    check_refusal(installer, "a read-only folder")
    set_writable(True)
    check_refusal(installer, "the open window")
    set_writable(False)
    window("– Ensemble Lab")
    quit_program()
    print("A dropped spreadsheet was fitted and saved. The installer left the open program alone.")


def set_writable(is_writable):
    subprocess.run(["chmod", "-R", "u+w" if is_writable else "a-w", INSTALLED], check=True)


def check_refusal(installer, reason):
    before = files_in(INSTALLED)
    check(wine(installer, "/S")[0] == 2, f"The installer did not stop for {reason}.")
    check(files_in(INSTALLED) == before and SHORTCUT.exists(), f"The installer did harm, despite {reason}.")


def use_terminal():
    program = INSTALLED / "ensemble-lab.com"
    status, printed = wine(program, "compare", EXPERIMENT.name, "--json")
    check(status == 0, printed)
    result = json.JSONDecoder().raw_decode(printed)[0]
    scores = [model["score"] for model in result["models"].values()]
    # The prices vary by 170, and their noise is 20.
    check(result["data"]["target"] == "price" and max(scores) < 50, f"The saved experiment scores {scores}.")
    status, printed = wine(program, "fit", EXPERIMENT.name, "-o", MODEL.name)
    check(status == 0, printed)


def open_by_association():
    # Windows lays the user's file types over the machine's, but Wine reads only the machine's.
    check(wine("reg", "copy", CLASSES, "HKCR", "/s", "/f")[0] == 0, "The file types could not be copied.")
    double_click(EXPERIMENT)
    window(f"{EXPERIMENT.stem}.* Ensemble Lab")
    wait_for("The experiment's curves", shows_curves)
    wait_until_still()
    photograph("6 reopened")
    quit_program()

    double_click(MODEL)
    window("– Ensemble Lab")
    recent = PROFILE / "AppData/Local/ensemble-lab/recent.json"
    wait_for("The model", lambda: json.loads(recent.read_bytes())[0] == on_windows(MODEL))
    wait_until_still()
    photograph("7 model")
    quit_program()

    (damaged := DOCUMENTS / "damaged.elab").write_bytes(EXPERIMENT.read_bytes()[:500])
    double_click(damaged)
    window("– Ensemble Lab")
    wait_until_still()
    photograph("8 damaged")
    quit_program()
    print("An experiment and a model opened on a double click, and a damaged file still opened the window.")


def uninstall(students_files):
    kept = [DOCUMENTS, PROFILE / "AppData/Local/ensemble-lab"]
    before = list(map(files_in, kept))
    wine(INSTALLED / "uninstall.exe", "/S")
    wait_until_ended()
    check(files_in(INSTALLED) == students_files, f"The uninstaller left {list(files_in(INSTALLED))[:5]}.")
    check(list(map(files_in, kept)) == before, "The uninstaller touched the student's work.")
    check(not SHORTCUT.exists(), "The shortcut is still there.")
    classes = (".elab", ".elmodel", "EnsembleLab.Experiment", "EnsembleLab.Model")
    for key in (APPS_ENTRY, *(rf"{CLASSES}\{name}" for name in classes)):
        check(wine("reg", "query", key)[0] != 0, f"{key} is still there.")
    print("The uninstaller removed the program, and nothing else.")


def main():
    shutil.rmtree(PICTURES, ignore_errors=True)
    PICTURES.mkdir()
    write_tables(DOCUMENTS)
    installer = Path(shutil.copy(*DIST.glob("*-setup.exe"), PROFILE / "Downloads"))
    check(wine("cmd", "/c", "python", "--version")[0] != 0, "This machine has a Python.")
    students_files = install_older_version()
    install(installer, students_files)

    before = files_in(INSTALLED)
    set_writable(False)
    try:
        wine("cmd", "/c", "mkdir", on_windows(INSTALLED / "probe"))
        check(not (INSTALLED / "probe").exists(), "The program's folder is not read-only.")
        use_window(installer)
        use_terminal()
        open_by_association()
    finally:
        set_writable(True)
    check(files_in(INSTALLED) == before, "The program wrote in its own folder.")
    uninstall(students_files)


if __name__ == "__main__":
    application = QApplication(["student", "-platform", "xcb"])
    with subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL) as window_manager:
        try:
            main()
        finally:
            window_manager.terminate()
