"""unittest has no plugins, so its reporter starts here. The module that this one hides is run too."""

import importlib.machinery
import importlib.util
import os
import sys

_words = getattr(sys, "orig_argv", [])[1:]
# Django's runner is unittest's, behind `manage.py test`.
_django = [word for word, after in zip(_words, _words[1:]) if os.path.basename(word) == "manage.py" and after == "test"]
if os.environ.get("GOAL_LOOP_RECORDINGS") and (_django or "unittest" in _words):
    import goal_loop_unittest

    if _django:
        goal_loop_unittest.install(manage=_django[0], args=_words[_words.index(_django[0]) + 2 :])
    else:
        goal_loop_unittest.install(args=[])

_here = os.path.dirname(os.path.abspath(__file__))
_hidden = importlib.machinery.PathFinder.find_spec(__name__, [path for path in sys.path if os.path.abspath(path) != _here])
if _hidden:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
