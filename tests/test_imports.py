import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import engine


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("engine", "gui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200  # a circle raises, and names its files


def test_every_public_name_can_be_imported():
    assert [getattr(engine, name).__name__ for name in engine.__all__] == engine.__all__


def test_no_public_class_name_is_used_twice():
    root = Path(engine.__file__).parents[1]
    sources = [path.read_text("utf-8") for top in ("engine", "gui") for path in (root / top).rglob("*.py")]
    names = Counter(re.findall(r"^class ([A-Z]\w*)", "\n".join(sources), re.MULTILINE))
    assert len(names) > 200
    assert [name for name, count in names.items() if count > 1] == []
