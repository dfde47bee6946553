"""What a bundle leaves out of all that PyInstaller finds. Unused parts of Qt are most of it."""

import re
import sys
from pathlib import Path

UNUSED_MODULES = [
    *("tkinter", "sqlite3", "ssl", "_ssl", "readline", "curses", "lib2to3", "pydoc_data", "xmlrpc"),
    *("setuptools", "pkg_resources", "distutils", "pytest", "numpy.f2py", "numba.tests", "numba.pycc"),
    # Libraries use these if they happen to be installed.
    *("cffi", "h5py", "IPython", "jinja2", "matplotlib", "pandas", "pygments", "rich", "scipy", "yaml"),
    *(f"PIL.{name}" for name in ("_avif", "_webp", "_imagingcms", "_imagingft", "_imagingtk", "ImageQt")),
    *(f"PySide6.Qt{name}" for name in ("DBus", "Network", "Qml", "Quick", "Test", "UiTools")),
]
_QT_PLUGINS = re.compile(
    r"/plugins/(styles/|iconengines/|platformthemes/|wayland-decoration-client/"
    r"|platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)|imageformats/(lib)?qsvg"
    r"|platforminputcontexts/lib(compose|ibus)|wayland-shell-integration/libxdg-shell)"
)
_UNUSED_FILES = re.compile(
    r"PySide6/.*translations/|Qt6?(Network|Pdf|Qml|Quick|VirtualKeyboard|EglFS|EglFs|Test|WlShell)|opengl32sw"
    r"|pyqtgraph/colors/maps/"
)
# Every Linux desktop has the rest, and its own must be used: they go with its fonts, themes and drivers.
_SYSTEM_LIBRARIES = re.compile(
    r"lib(python|crypto|ffi|bz2|lzma|zstd|expat|mpdec|xkbcommon"
    r"|xcb-(cursor|icccm|image|keysyms|randr|render-util|shape|util|xkb))"
)


def is_from_system(source: str) -> bool:
    return (
        sys.platform == "linux" and re.match(r"(/usr)?/lib(64|/[^/]+-linux-gnu)?/[^/]+$", source) is not None
    )


def is_wanted(name: str, source: str) -> bool:
    """For an entry of PyInstaller's lists: its place in the bundle, and where it comes from."""
    name = Path(name).as_posix()
    if name.startswith("PySide6/") and "/plugins/" in name:
        return bool(_QT_PLUGINS.search(name))
    return bool(_SYSTEM_LIBRARIES.match(name)) if is_from_system(source) else not _UNUSED_FILES.search(name)
