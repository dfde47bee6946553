"""Makes the edits of the table "Adding something" in a copy of the program, and drives all of that copy."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + "\n" + text, encoding="utf-8")


def test_a_new_model_loss_and_setting_reach_every_tab_export_file_and_command(tmp_path):
    for folder in ("engine", "gui", "resources", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("main.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    ensembles = tmp_path / "engine" / "ensembles"
    shutil.copy(HERE / "new_model.py", ensembles / "bagged_stumps.py")
    listing = (
        "from engine.ensembles.bagged_stumps import BaggedStumps\nMODELS[BaggedStumps.key] = BaggedStumps"
    )
    append(ensembles / "__init__.py", listing)
    append(ensembles / "losses.py", (HERE / "new_loss.py").read_text(encoding="utf-8"))

    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/gui/drive_additions.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stdout[-20_000:]


def test_few_files_name_a_particular_model():
    naming = re.compile(
        r"""["'](adaboost|gradient_boosting|random_forest)["']|\b(AdaBoost|GradientBoosting|RandomForest)[.(,)]"""
        r"|import .*\b(AdaBoost|GradientBoosting|RandomForest)\b"
    )
    sources = [path for folder in ("engine", "gui") for path in (ROOT / folder).rglob("*.py")]
    found = [path.name for path in sources if naming.search(path.read_text(encoding="utf-8"))]
    assert 3 <= len(found) <= 12, found
