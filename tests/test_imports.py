from graphlib import TopologicalSorter

import grimp

import engine


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("engine", "gui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200  # a circle raises, and names its files


def test_every_public_name_can_be_imported():
    assert [getattr(engine, name).__name__ for name in engine.__all__] == engine.__all__
