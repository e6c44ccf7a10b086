"""Leaves out the test files that goal-loop names, and records what each module imports, as selection.cjs does."""

import ast
import importlib.util
import json
import os
import sys

import pytest

from goal_loop_recording import Recording


def imported_names(module):
    """Also those inside functions. `import a.b` loads `a` too, and `from a import b` may name a module."""
    with open(module.__file__, "rb") as source:
        nodes = list(ast.walk(ast.parse(source.read())))
    names = [module.__name__] + [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
        base = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
        names += [base + "." + alias.name for alias in node.names]
    return {".".join(name.split(".")[: end + 1]) for name in names for end in range(name.count(".") + 1)}


def loads_under(root):
    files = {name: vars(module).get("__file__") for name, module in list(sys.modules.items()) if hasattr(module, "__dict__")}
    paths = {name: os.path.realpath(file) for name, file in files.items() if isinstance(file, str) and file.endswith(".py")}
    own = {name: path for name, path in paths.items() if path.startswith(root + "/") and "-packages/" not in path}
    return {path: sorted(own[other] for other in imported_names(sys.modules[name]) & own.keys()) for name, path in own.items()}


class Selector:
    def __init__(self, folder):
        self.folder = folder
        self.root = os.environ.get("GOAL_LOOP_LOADS")
        self.skip = set()
        self.left_out = False
        # pytest 6 would refuse the hook for its parameter's name.
        if int(pytest.__version__.split(".")[0]) > 6:
            self.pytest_ignore_collect = self.ignore_collect
        if os.environ.get("GOAL_LOOP_SELECTION"):
            with open(os.environ["GOAL_LOOP_SELECTION"], encoding="utf8") as selection:
                self.skip = set(json.load(selection)["skip"])

    def ignore_collect(self, collection_path):
        if os.path.realpath(collection_path) not in self.skip:
            return None
        if not self.left_out:
            Recording(self.folder, runner="selected")
        self.left_out = True
        return True

    def pytest_sessionfinish(self, session, exitstatus):
        if self.left_out and exitstatus == 5:
            session.exitstatus = 0
        try:
            if self.root:
                Recording(self.folder, runner="loads", loads=loads_under(self.root))
        except (OSError, SyntaxError, ValueError, ImportError, KeyError):
            pass  # A test file with no record is never left out.
