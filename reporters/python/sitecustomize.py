"""unittest has no plugins, so its reporter starts here. The module that this one hides is run too."""

import importlib.machinery
import importlib.util
import os
import sys

if os.environ.get("GOAL_LOOP_RECORDINGS") and "unittest" in getattr(sys, "orig_argv", [])[1:]:
    import goal_loop_unittest

    goal_loop_unittest.install()

_here = os.path.dirname(os.path.abspath(__file__))
_hidden = importlib.machinery.PathFinder.find_spec(__name__, [path for path in sys.path if os.path.abspath(path) != _here])
if _hidden:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
