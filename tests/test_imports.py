"""The import graph. import-linter holds the layers, but misses a cycle through a package's own `__init__`."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_indirectly():
    graph = grimp.build_graph("supplylab", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)
