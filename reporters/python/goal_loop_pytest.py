"""Records a pytest run for goal-loop, in the form that recording.cjs describes.

pytest finds this through the entry point beside it. Unlike `-p`, that does no harm where PYTHONPATH is lost.
"""

import os
import re
import sys

import pytest

WORST_LAST = ["unfinished", "passed", "skipped", "todo", "failed"]


def failure_of(report):
    text = report.longreprtext
    crash = getattr(report.longrepr, "reprcrash", None)
    message = crash.message if crash else "\n".join(re.findall(r"^E +(.*)", text, re.M))
    return (message[:2000] + "\n\n" + text[-6000:]).strip()


class Recorder:
    def __init__(self, config, recording):
        self.config = config
        self.statuses = {}
        self.finished = 0
        self.failed_to_collect = False
        self.went_on = False
        self.write = recording.write

    def report(self, nodeid, status, failure=None, whole_file=False):
        path, _, name = nodeid.partition("::")
        scopes, bracket, parameters = name.partition("[")
        titles = scopes.split("::")
        titles[-1] += bracket + parameters
        file = os.path.normpath(os.path.join(str(self.config.rootdir), path))
        self.write(
            key=nodeid, file=file, titles=None if whole_file else titles, status=status, failure=failure, wholeFile=whole_file
        )

    def pytest_sessionstart(self):
        self.write(paths=[str(path) for path in self.config.args])
        # One file that does not import would otherwise hide every other test.
        self.went_on = not self.config.option.continue_on_collection_errors
        self.config.option.continue_on_collection_errors = True

    def pytest_collectreport(self, report):
        self.failed_to_collect |= report.failed
        if not report.passed:
            self.report(report.nodeid, report.outcome, failure_of(report), whole_file=True)

    def pytest_deselected(self, items):
        for item in items:
            self.report(item.nodeid, "skipped")

    def pytest_runtest_logstart(self, nodeid):
        self.statuses[nodeid] = ("unfinished", None)
        self.report(nodeid, "unfinished")

    def pytest_runtest_logreport(self, report):
        if report.outcome not in WORST_LAST or (report.passed and report.when != "call"):
            return
        status = "todo" if hasattr(report, "wasxfail") else report.outcome
        earlier = self.statuses.get(report.nodeid, ("unfinished", None))[0]
        if WORST_LAST.index(status) > WORST_LAST.index(earlier):
            self.statuses[report.nodeid] = (status, failure_of(report) if report.failed else None)
            if report.failed:
                self.report(report.nodeid, *self.statuses[report.nodeid])

    def pytest_runtest_logfinish(self, nodeid):
        self.finished += 1
        self.report(nodeid, *self.statuses.get(nodeid, ("unfinished", None)))

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus in (0, 1, 5) and self.finished >= session.testscollected:
            self.write(end=True)
        if self.went_on and self.failed_to_collect and exitstatus == 1 and not self.config.getoption("numprocesses", None):
            session.exitstatus = 2


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    folder = os.environ.get("GOAL_LOOP_RECORDINGS")
    options = early_config.known_args_namespace
    if not folder or any(getattr(options, name, None) for name in ("collectonly", "help", "version", "showfixtures")):
        return
    # Older than pytest 5.1, and perhaps on Python 2, where the imports below would fail and end the run.
    if not hasattr(early_config, "invocation_params"):
        return
    import goal_loop_recording
    from goal_loop_selection import Selector

    is_script = os.path.basename(sys.argv[0]) in ("pytest", "py.test", "pytest-3")
    selector = Selector(folder)
    try:
        recording = goal_loop_recording.start(
            "pytest",
            args=[str(arg) for arg in early_config.invocation_params.args],
            start=[os.path.abspath(sys.argv[0])] if is_script else [sys.executable, "-m", "pytest"],
        )
    except OSError:
        return
    early_config.pluginmanager.register(Recorder(early_config, recording), "goal-loop-recorder")
    early_config.pluginmanager.register(selector, "goal-loop-selector")
