"""Reading the exporter, and running Prometheus and Alertmanager on the committed configuration."""

import json
import os
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from monitoring.exporter import render_metrics
from portfolio.store.database import open_database
from tests.support.servers import background, free_port, require_program, wait_for

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "monitoring" / "prometheus"
ALERTMANAGER = ROOT / "monitoring" / "alertmanager"
# Making a client reads every authority's certificate, which is too slow to do at each poll.
_HTTP = httpx.Client(timeout=30, headers={"Connection": "close"})


def read_yaml(path):
    return yaml.safe_load(Path(path).read_text())


def alert_rules():
    return {
        rule["alert"]: rule
        for group in read_yaml(PROMETHEUS / "rules.yml")["groups"]
        for rule in group["rules"]
    }


class Scrape:
    """`scrape("turnover")` is the value for core, and None if there is no such series."""

    def __init__(self, text=None):
        if text is None:
            with closing(open_database()) as database:
                text = render_metrics(database)
        self.text = text
        self.samples = [each for family in text_string_to_metric_families(text) for each in family.samples]

    def __call__(self, name, portfolio="core", **labels):
        wanted = {key: str(value) for key, value in {"portfolio": portfolio, **labels}.items() if value}
        found = [
            each.value for each in self.samples if (each.name, each.labels) == (f"rebalancer_{name}", wanted)
        ]
        assert len(found) <= 1
        return found[0] if found else None


def answers(url):
    try:
        return _HTTP.get(url).is_success
    except httpx.TransportError:
        return False


@contextmanager
def prometheus(folder, exporter_port, alertmanager_port=None):
    """Only the addresses and the intervals differ from production. Yields a function that calls its API."""
    config = read_yaml(PROMETHEUS / "prometheus.yml")
    config["global"] |= {"scrape_interval": "2s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"][0]["targets"] = [f"127.0.0.1:{exporter_port}"]
    targets = [f"127.0.0.1:{alertmanager_port}"] if alertmanager_port else []
    config["alerting"]["alertmanagers"][0]["static_configs"][0]["targets"] = targets
    config["scrape_configs"][1]["static_configs"][0]["targets"] = targets
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        require_program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
        f"--web.listen-address={address}",
        "--rules.alert.resend-delay=1s",
    ]

    def ask(endpoint, **parameters):
        answer = _HTTP.post(f"http://{address}/api/v1/{endpoint}", data=parameters).json()
        assert answer["status"] == "success", answer
        return answer["data"]["result"]

    with background(command, folder / "prometheus.log"):
        wait_for(lambda: answers(f"http://{address}/-/ready"), "Prometheus")
        yield ask


@contextmanager
def alertmanager(folder, webhook_url, **environment):
    """Started by its own script, with only the waits shortened. Yields its port."""
    program, port = require_program("prometheus-alertmanager"), free_port()
    config = (ALERTMANAGER / "alertmanager.yml").read_text()
    quicker = config.replace("group_wait: 30s", "group_wait: 2s").replace(
        "group_interval: 5m", "group_interval: 1s"
    )
    (folder / "alertmanager.yml").write_text(quicker)
    for name in ("start.sh", "messages.tmpl"):
        (folder / name).write_bytes((ALERTMANAGER / name).read_bytes())
    options = [f"--storage.path={folder / 'data'}", f"--web.listen-address=127.0.0.1:{port}"]
    command = [
        "sh",
        folder / "start.sh",
        folder / "filled.yml",
        program,
        *options,
        "--cluster.listen-address=",
    ]
    addresses = {"ALERT_WEBHOOK_URL": webhook_url, "ALERT_WEBHOOK_FORMAT": "", "HEARTBEAT_URL": ""}
    with background(command, folder / "alertmanager.log", os.environ | addresses | environment):
        wait_for(lambda: answers(f"http://127.0.0.1:{port}/-/ready"), "Alertmanager")
        yield port


def as_json(body):
    return body["alerts"]


def as_slack(body):
    """Slack answers 400 to a message with no text, blocks or attachments."""
    return body.get("attachments") or ([body] if body.get("text") or body.get("blocks") else [])


def as_discord(body):
    """Discord answers 400 to an empty message, and to one that is too long."""
    embeds, content = body.get("embeds") or [], body.get("content") or ""
    too_long = len(content) > 2000 or any(
        len(each.get("title", "")) > 256 or len(each.get("description", "")) > 4096 for each in embeds
    )
    return [] if too_long else embeds or ([body] if content else [])


@contextmanager
def webhook(read=as_json):
    """Yields a local receiver's address, and what `read` finds in its posts, each with its `path`.

    A post in which it finds nothing is refused.
    """
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            found = read(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            received.extend(each | {"path": self.path} for each in found)
            self.send_response(200 if found else 400)
            self.end_headers()
            self.wfile.write(b"ok" if found else b"no_text")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()
