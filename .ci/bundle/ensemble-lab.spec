# PyInstaller's recipe, which build.py runs once the kernels and the icons are there.
import sys

from PyInstaller.utils.hooks import collect_submodules

sys.path.insert(0, SPECPATH)
import contents
import notices
from build import APP, HERE, PROJECT, VERSION, WORK

found = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(PROJECT)],
    hiddenimports=[
        *collect_submodules("engine"),  # many are imported by name, or late
        *collect_submodules("gui"),
        "resources",
        "PySide6.QtOpenGL",  # pyqtgraph imports it by name
    ],
    excludes=contents.UNUSED_MODULES,
)
binaries, datas = ([entry for entry in entries if contents.is_wanted(*entry[:2])] for entries in (found.binaries, found.datas))
notices.gather([source for _, source, _ in [*found.scripts, *found.pure, *binaries, *datas] if source], WORK / "licences")
datas += Tree(str(PROJECT / "resources"), "resources", excludes=["__pycache__", "*.py"])
datas += Tree(str(WORK / "machine_code"), "engine/kernels/machine_code")
datas += Tree(str(WORK / "licences"), "licences")

code = PYZ(found.pure)
programs = [
    EXE(
        code,
        found.scripts,
        [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name=name,
        console=name == "console",
        icon=str(WORK / "icon.ico") if sys.platform == "win32" else None,
        upx=False,
    )
    # Only on Windows must a program choose between a terminal's output and opening no console.
    for name in (["console", "ensemble-lab"] if sys.platform == "win32" else ["ensemble-lab"])
]
folder = COLLECT(*programs, binaries, datas, name="ensemble-lab", upx=False)

if sys.platform == "darwin":
    IDENTIFIER = "org.ensemble-lab"
    KINDS = {"elab": "Ensemble Lab experiment", "elmodel": "Ensemble Lab model"}
    TABLES = ["public.delimited-values-text", "org.openxmlformats.spreadsheetml.sheet", "com.microsoft.excel.xls"]
    BUNDLE(
        folder,
        name=APP.name,
        icon=str(WORK / "icon.icns"),
        bundle_identifier=f"{IDENTIFIER}.app",
        version=VERSION,
        info_plist={
            "CFBundleVersion": VERSION,
            "LSApplicationCategoryType": "public.app-category.education",
            "CFBundleDocumentTypes": [
                *(
                    {
                        "CFBundleTypeName": title,
                        "CFBundleTypeRole": "Editor",
                        "CFBundleTypeIconFile": "icon.icns",
                        "LSHandlerRank": "Owner",
                        "LSItemContentTypes": [f"{IDENTIFIER}.{suffix}"],
                    }
                    for suffix, title in KINDS.items()
                ),
                {  # so that a table can be dropped on the icon
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": TABLES,
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": f"{IDENTIFIER}.{suffix}",
                    "UTTypeDescription": title,
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {"public.filename-extension": [suffix]},
                }
                for suffix, title in KINDS.items()
            ],
        },
    )
