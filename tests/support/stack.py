"""A prepared copy of the stack's files, and what compose makes of them."""

import json
import os
import shutil
import subprocess

from tests.support.monitoring import ROOT
from tests.support.servers import require_program


def copy_stack(destination):
    """Returns the copy of deployments/, without the developer's own secrets and configuration."""
    for name in ("deployments", "monitoring"):
        shutil.copytree(ROOT / name, destination / name, ignore=shutil.ignore_patterns(".env", "config"))
    return destination / "deployments"


def prepare(folder, *arguments):
    return subprocess.run(["sh", folder / "prepare.sh", *arguments], capture_output=True, text=True)


def secrets_in(folder):
    pairs = (line.split("=", 1) for line in (folder / ".env").read_text().splitlines())
    return {name: value for name, value in pairs if name != "ALERT_WEBHOOK_URL"}


def compose_config(folder, *, demo=False):
    files = ["-f", "compose.yaml", *(["-f", "compose.demo.yaml"] if demo else [])]
    command = [require_program("docker-compose"), *files, "config", "--format", "json"]
    bare = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    done = subprocess.run(command, cwd=folder, env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return json.loads(done.stdout)
