"""Records `python -m unittest` and Django's `manage.py test` for goal-loop."""

import importlib.machinery
import json
import os
import re
import sys
import unittest

import goal_loop_recording

OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "todo",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
}


def file_of(module):
    """Found without importing it, since that is what may have failed."""
    path, spec = None, None
    for name in module.split("."):
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        path = list(getattr(spec, "submodule_search_locations", None) or [])
    return getattr(sys.modules.get(module), "__file__", None) or getattr(spec, "origin", None)


def place_of(test):
    if type(test).__module__ == "unittest.loader":
        return {"file": file_of(test.id().split(".", 3)[-1]), "wholeFile": True}
    if not isinstance(test, unittest.TestCase):
        # A failed setUpClass or setUpModule, as in "setUpClass (tests.test_a.A)".
        owner = re.sub(r".*\((.*)\)", r"\1", test.id())
        return {"file": file_of(owner) or file_of(owner.rpartition(".")[0]), "wholeFile": True}
    module = type(test).__module__
    name = test.id()
    return {"key": name, "file": file_of(module), "titles": name.replace(module + ".", "", 1).split(".")}


def listen(name, listener):
    original = getattr(unittest.TestResult, name)

    def method(result, *args):
        original(result, *args)
        # A test may make a result of its own.
        if result is state.setdefault("result", result):
            listener(result, *args)

    setattr(unittest.TestResult, name, method)


def leave_out(files, folder):
    """Loads no test from the files that goal-loop names."""
    original = unittest.TestLoader.loadTestsFromModule

    def load(loader, module, *args, **options):
        if os.path.realpath(getattr(module, "__file__", None) or "") not in files:
            return original(loader, module, *args, **options)
        if "selected" not in state:
            state["selected"] = goal_loop_recording.Recording(folder, runner="selected")
        return loader.suiteClass()

    unittest.TestLoader.loadTestsFromModule = load


state = {}


def install(**header):
    if os.environ.get("GOAL_LOOP_SELECTION"):
        with open(os.environ["GOAL_LOOP_SELECTION"], encoding="utf8") as selection:
            leave_out(set(json.load(selection)["skip"]), os.environ["GOAL_LOOP_RECORDINGS"])
    write = goal_loop_recording.start("unittest", start=[sys.executable], **header).write

    def report(result, test, status):
        test = getattr(test, "test_case", test)
        texts = [text for case, text in result.errors + result.failures if getattr(case, "test_case", case) is test]
        failure = "\n".join(text.strip().split("\n")[-1] + "\n\n" + text for text in texts)
        write(status=status, failure=failure, **place_of(test))

    for name, status in OUTCOMES.items():
        listen(name, lambda result, test, *_, status=status: report(result, test, status))
    listen("startTestRun", lambda result: None)
    listen("startTest", lambda result, test: "key" in place_of(test) and report(result, test, "unfinished"))
    listen("addSubTest", lambda result, test, _, error: error and report(result, test, "failed"))
    listen("stopTestRun", lambda result: result.shouldStop or write(end=True))
