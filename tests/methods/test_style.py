"""A built-in method's file reads like its paper."""

import ast
import re
from pathlib import Path

from lnlbench_plugins import methods

DECLARATIONS = ("needs", "idle_settings")
SOURCES = {path.name: path.read_text("utf-8") for path in Path(methods.__file__).parent.rglob("*.py")}


def test_no_method_branches_on_the_name_of_its_stage():
    assert [name for name, source in SOURCES.items() if "stage.name" in source] == []


def test_shares_are_declared_with_share():
    assert [name for name, source in SOURCES.items() if re.search(r"g[et]=0,\s+l[et]=1,", source)] == []


def test_the_maths_comes_before_the_settings():
    def has_maths_below(source):
        nodes = list(ast.walk(ast.parse(source)))
        settings = [node.lineno for node in nodes if isinstance(node, ast.ClassDef) and node.name == "Settings"]
        functions = [
            node.lineno for node in nodes if isinstance(node, ast.FunctionDef) and node.name not in DECLARATIONS
        ]
        return settings and functions and max(functions) > min(settings)

    assert [name for name, source in SOURCES.items() if has_maths_below(source)] == []
