"""Records a pytest run for goal-loop, in the form that recording.cjs describes.

pytest finds this through the entry point beside it. Unlike `-p`, that does no harm where PYTHONPATH is lost.
"""

import json
import os
import re
import sys
import time

import pytest

REPORTERS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
SETTINGS = {"PYTHONPATH", "PYTEST_ADDOPTS", "DJANGO_SETTINGS_MODULE", "TZ"}
WORST_LAST = ["unfinished", "passed", "skipped", "todo", "failed"]


def release():
    """Hides the recorder from test runs that the tests start."""
    env = os.environ
    for name in ("PATH", "PYTHONPATH"):
        env[name] = ":".join(part for part in env.get(name, "").split(":") if not part.startswith(REPORTERS + "/"))
    env["NODE_OPTIONS"] = env.get("NODE_OPTIONS", "").replace(env.get("GOAL_LOOP_PRELOAD", ""), "").strip()
    for name in ("PYTHONPATH", "NODE_OPTIONS"):
        if not env[name]:
            del env[name]
    for name in ("RECORDINGS", "PRELOAD", "NODE", "NODE_SHIM", "TEST_COMMAND"):
        env.pop("GOAL_LOOP_" + name, None)


def failure_of(report):
    text = report.longreprtext
    crash = getattr(report.longrepr, "reprcrash", None)
    message = crash.message if crash else "\n".join(re.findall(r"^E +(.*)", text, re.M))
    return (message[:2000] + "\n\n" + text[-6000:]).strip()


class Recorder:
    def __init__(self, config, folder):
        self.config = config
        self.statuses = {}
        self.finished = 0
        self.failed_to_collect = False
        self.went_on = False
        os.makedirs(folder, mode=0o700, exist_ok=True)
        name = "%d-%d.jsonl" % (time.time() * 1000, os.getpid())
        self.file = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def write(self, **entry):
        try:
            os.write(self.file, (json.dumps(entry) + "\n").encode())
        except OSError:
            pass  # A recording without its end is read as incomplete.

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
    scripts = os.environ.get("GOAL_LOOP_TEST_COMMAND", "") + " " + os.environ.get("npm_lifecycle_script", "")
    unquoted = re.sub("[\"']", "", scripts)
    # Other variables may hold secrets.
    names = SETTINGS | {name for name, value in os.environ.items() if name != "PATH" and name + "=" + value in unquoted}
    release()
    try:
        recorder = Recorder(early_config, folder)
    except OSError:
        return
    is_script = os.path.basename(sys.argv[0]) in ("pytest", "py.test", "pytest-3")
    recorder.write(
        runner="pytest",
        cwd=os.getcwd(),
        args=[str(arg) for arg in early_config.invocation_params.args],
        env={name: os.environ[name] for name in sorted(names) if name in os.environ},
        start=[os.path.abspath(sys.argv[0])] if is_script else [sys.executable, "-m", "pytest"],
    )
    early_config.pluginmanager.register(recorder, "goal-loop-recorder")
