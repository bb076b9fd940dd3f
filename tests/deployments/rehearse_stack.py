"""The Dockerfile's steps and the demo stack's services, as plain processes on loopback.

python -m tests.deployments.rehearse_stack [POSTGRES_BIN]

It takes about ten minutes, so CI leaves it out. Run it as root, with g++, wget, docker-compose and Debian's
python3-dev, python3-venv, postgresql, prometheus and prometheus-alertmanager. Paths move into a temporary
folder, and addresses to free ports. It leaves out apt-get, useradd and Grafana.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg

from tests.support.monitoring import ROOT, webhook
from tests.support.servers import free_port, postgres_program, require_program, wait_for
from tests.support.stack import compose_config, copy_stack, prepare, secrets_in

_PATHS = (
    r"(?<![\w/.:])/(opt|source|state|config|prometheus|alertmanager|etc/prometheus|etc/alertmanager|tmp)\b"
)
_ADDRESS = r"\b(?:(?:[a-z]+|0\.0\.0\.0|127\.0\.0\.1):)?(5432|4200|8080|8400|9108|9090|9093)\b"
_PATIENCE_SECONDS = 900


class Rehearsal:
    def __init__(self, root, stack):
        self.root, self.stack = root, stack
        self.ports = {port: free_port() for port in ("5432", "4200", "8080", "8400", "9108", "9090", "9093")}
        self.environment = {"PATH": f"{root}/bin:/usr/bin:/bin"}
        # The system's Python, which a user other than root can reach.
        (root / "bin").mkdir()
        (root / "bin" / "python").symlink_to("/usr/bin/python3")
        self.user = self.health_check = None

    def local(self, text):
        def address(match):
            return f"{'127.0.0.1:' if ':' in match[0] else ''}{self.ports[match[1]]}"

        moved = re.sub(_PATHS, rf"{self.root}/\1", re.sub(_ADDRESS, address, text))
        return moved.replace("0.0.0.0", "127.0.0.1")

    def build(self):
        lines = (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
        base, building = self.environment, True
        for verb, _, rest in (self.local(line).partition(" ") for line in lines if line[:1].isupper()):
            if verb == "FROM":
                building, self.environment, folder = rest.endswith("build"), dict(base), self.root
            elif verb == "ENV":
                self.environment |= dict(
                    pair.split("=") for pair in rest.replace("$PATH", base["PATH"]).split()
                )
            elif verb == "WORKDIR":
                (folder := Path(rest)).mkdir(exist_ok=True)
            elif verb == "USER":
                self.user = int(rest)
                self.environment["HOME"] = str(self.volume("/state"))
            elif verb == "COPY" and building:
                _copy_context(rest.split()[:-1], folder)
            elif verb == "HEALTHCHECK":
                self.health_check = json.loads(rest.partition("CMD")[2])
            elif verb == "RUN" and not rest.startswith(("apt-get", "useradd")):
                environment = (dict(os.environ) if building else {}) | self.environment
                subprocess.run(rest, shell=True, check=True, cwd=folder, env=environment, user=self.user)
        shutil.rmtree(self.root / "source")

    def volume(self, target):
        (path := Path(self.local(target))).mkdir(parents=True, exist_ok=True)
        os.chown(path, self.user, -1)
        return path

    def start_postgres(self, service, programs):
        """What the image's entry point does on a new volume."""
        data, port = self.volume("/tmp"), str(self.ports["5432"])
        password = service["environment"]["POSTGRES_PASSWORD"]
        (data / "password").write_text(password)
        shutil.chown(data / "password", "postgres")
        (cluster := self.root / "cluster").mkdir()
        shutil.chown(cluster, "postgres")

        def run(program, *arguments):
            environment = self.environment | service["environment"] | {"PGPASSWORD": password}
            command = [programs / program, *arguments]
            subprocess.run(
                command, user="postgres", cwd=cluster, env=environment, check=True, stdout=subprocess.DEVNULL
            )

        run("initdb", "--auth=scram-sha-256", "--encoding=UTF8", f"--pwfile={data / 'password'}", "data")
        run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {cluster}")
        database = self.stack.enter_context(ExitStack())
        database.callback(run, "pg_ctl", "stop", "-D", "data", "-m", "immediate")
        run(
            "psql",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-v",
            "ON_ERROR_STOP=1",
            "-f",
            service["volumes"][1]["source"],
        )
        run(*map(self.local, service["healthcheck"]["test"][1:]))
        return database

    def start(self, name, service):
        """Returns once the service is healthy, or has ended well if it runs only once."""
        for mount in service.get("volumes", []):
            target = self.volume(mount["target"])
            for file in Path(mount["source"]).iterdir() if mount["type"] == "bind" else ():
                text = file.read_text()
                (target / file.name).write_text(self.local(text) if file.name == "prometheus.yml" else text)
        programs = {"prometheus": ["prometheus"]}.get(name, service["entrypoint"] or [])
        command = [self.local(word) for word in (*programs, *service["command"])]
        command = [
            require_program("prometheus-alertmanager") if word == "alertmanager" else word for word in command
        ]
        own = {
            key: value if "WEBHOOK" in key else self.local(value)
            for key, value in service.get("environment", {}).items()
        }
        environment = self.environment | own | {"PREFECT_RUNNER_SERVER_PORT": str(self.ports["8080"])}
        place = {"env": environment, "user": self.user, "cwd": self.root / "config"}
        process = self.stack.enter_context(subprocess.Popen(command, **place))
        self.stack.callback(process.terminate)
        if service["restart"] == "no":
            assert process.wait() == 0
        else:
            check = [self.local(word) for word in service.get("healthcheck", {}).get("test", [])[1:]]

            def healthy():
                assert process.poll() is None, f"{name} stopped"
                done = subprocess.run(check or self.health_check, capture_output=True, **place)
                return done.returncode == 0

            wait_for(healthy, name, _PATIENCE_SECONDS)
        print(f"PASSED {name}", flush=True)


def _copy_context(names, folder):
    if names == ["."]:
        names = [line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] == "!"]
    for source in (ROOT / name for name in names):
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns(".env*", "config"))
        elif source.exists():
            shutil.copy(source, folder)


def check_prefect(ports, secrets):
    """Follow the dashboard's link to the form, and submit it."""
    reader = {"user": "rebalancer_reader", "password": secrets["REBALANCER_READER_PASSWORD"]}
    form = json.loads((ROOT / "monitoring/grafana/dashboards/portfolio.json").read_text())["templating"][
        "list"
    ][-1]
    with (
        psycopg.connect(
            host="127.0.0.1", port=ports["5432"], dbname="rebalancer", autocommit=True, **reader
        ) as views,
        httpx.Client(
            base_url=f"http://127.0.0.1:{ports['4200']}", timeout=60, follow_redirects=True
        ) as prefect,
    ):
        (path,) = views.execute(form["query"].replace("${portfolio:sqlstring}", "'core'")).fetchone()
        assert prefect.get(path, headers={"Accept": "text/html"}).url.path == f"/v2/{path}"
        submit = f"api/deployments/{path.split('/')[2]}/create_flow_run"
        assert prefect.post(submit, json={}).status_code == 401
        prefect.post(submit, json={}, auth=("admin", secrets["PREFECT_PASSWORD"])).raise_for_status()
        manual = "SELECT 1 FROM run_history WHERE kind = 'manual' AND outcome = 'published'"
        wait_for(lambda: views.execute(manual).rowcount, "the manual run", _PATIENCE_SECONDS)
    print("PASSED Prefect's login, the link to the form, and a manual run", flush=True)


def main():
    programs = Path(sys.argv[1]) if sys.argv[1:] else Path(postgres_program("initdb")).parent
    with ExitStack() as stack:
        (root := Path(stack.enter_context(tempfile.TemporaryDirectory()))).chmod(0o755)
        address, received = stack.enter_context(webhook())
        prepare(folder := copy_stack(root / "checkout")).check_returncode()
        services = compose_config(folder, demo=True)["services"]
        services["alertmanager"]["environment"]["ALERT_WEBHOOK_URL"] = address
        rehearsal = Rehearsal(root, stack)
        rehearsal.build()
        database = rehearsal.start_postgres(services["postgres"], programs)
        for name in ("migrate", "prefect", "job", "console", "exporter", "alertmanager", "prometheus"):
            rehearsal.start(name, services[name])
        check_prefect(rehearsal.ports, secrets_in(folder))

        def expect(name):
            wait_for(
                lambda: any(each["labels"]["alertname"] == name for each in received), name, _PATIENCE_SECONDS
            )
            print(f"PASSED {name} reached the webhook", flush=True)

        expect("RebalancerTargetsPublished")
        database.close()
        expect("RebalancerDatabaseDown")


if __name__ == "__main__":
    main()
