"""What the Python reporters share. recording.cjs describes the form of a recording."""

import json
import os
import re
import time

REPORTERS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
SETTINGS = {"PYTHONPATH", "PYTEST_ADDOPTS", "DJANGO_SETTINGS_MODULE", "TZ"}


def release():
    """Hides the recorder from test runs that the tests start."""
    env = os.environ
    for name in ("PATH", "PYTHONPATH"):
        env[name] = ":".join(part for part in env.get(name, "").split(":") if not part.startswith(REPORTERS + "/"))
    env["NODE_OPTIONS"] = env.get("NODE_OPTIONS", "").replace(env.get("GOAL_LOOP_PRELOAD", ""), "").strip()
    for name in ("PYTHONPATH", "NODE_OPTIONS"):
        if not env[name]:
            del env[name]
    for name in ("RECORDINGS", "PRELOAD", "NODE", "NODE_SHIM", "TEST_COMMAND", "SELECTION", "LOADS"):
        env.pop("GOAL_LOOP_" + name, None)


class Recording:
    def __init__(self, folder, **header):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        name = "%d-%d-%d.jsonl" % (time.time() * 1000, os.getpid(), id(self))
        self.file = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.write(**header)

    def write(self, **entry):
        try:
            os.write(self.file, (json.dumps(entry) + "\n").encode())
        except OSError:
            pass  # A recording without its end is read as incomplete.


def start(runner, **header):
    """Starts the recording of a run, and releases the environment."""
    folder = os.environ["GOAL_LOOP_RECORDINGS"]
    scripts = os.environ.get("GOAL_LOOP_TEST_COMMAND", "") + " " + os.environ.get("npm_lifecycle_script", "")
    unquoted = re.sub("[\"']", "", scripts)
    # Other variables may hold secrets.
    names = SETTINGS | {name for name, value in os.environ.items() if name != "PATH" and name + "=" + value in unquoted}
    release()
    env = {name: os.environ[name] for name in sorted(names) if name in os.environ}
    return Recording(folder, runner=runner, cwd=os.getcwd(), env=env, **header)
