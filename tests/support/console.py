"""A real console on loopback, over made-up prices that reach the last close."""

import base64
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import pandas as pd

from portfolio.market.calendars import trading_calendar
from portfolio.service.access import logins, users
from portfolio.signature import Signature
from rebalancer.web.server import serving_console
from rebalancer.web.site import Site
from tests.support.commands import rebalancer
from tests.support.portfolios import BASE, made_up_prices
from tests.support.servers import free_port

PASSWORD = "a long enough password"
ROLES = ("viewer", "operator", "approver")
TESTER = Signature("tester", "")


def recent_prices(tickers="ABCDEFGH"):
    prices = made_up_prices(tickers).iloc[-300:]
    calendar = trading_calendar("XNYS")
    last = calendar.last_closed_session(pd.Timestamp.now("UTC"))
    days = calendar.sessions(calendar.offset(last, 1 - len(prices)), last)
    return prices.set_axis(days.rename("date"))


def write_world(folder, portfolios, prices, top=""):
    """`portfolios` has the TOML of each, by name."""
    prices.to_parquet(Path(folder, "prices.parquet"))
    tables = [f"[portfolios.{name}]\n{BASE}{keys}" for name, keys in portfolios.items()]
    config = Path(folder, "rebalancer.toml").absolute()
    config.write_text("\n".join([top, '[prices]\nsource = "files"\npath = "prices.parquet"', *tables]))
    return config


def upload(text, name="positions.csv"):
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


@dataclass
class Console:
    url: str
    site: Site
    printed: list
    clients: dict = field(default_factory=dict)

    def command(self, *arguments, status=0):
        return rebalancer("--config", self.site.config_path, *arguments, status=status)

    def add_user(self, name, role):
        link = users.add_user(self.site.database, name, role, TESTER)
        logins.use_link(self.site.database, link, name, PASSWORD, "a test")

    def anonymous(self, **settings):
        client = httpx.Client(base_url=self.url, timeout=120, trust_env=False, verify=False, **settings)
        self.clients[object()] = client
        return client

    def token(self, name, role=None):
        users.add_user(self.site.database, name, role or name, TESTER)
        return users.add_token(self.site.database, name, "tests", 1, TESTER)

    def api(self, name, role=None):
        """A client with the token of a user, whose name is by default their role."""
        if name not in self.clients:
            self.clients[name] = self.anonymous(headers={"Authorization": f"Bearer {self.token(name, role)}"})
        return self.clients[name]

    def get(self, path, **query):
        while (answer := self.api("reader", "viewer").get(f"/api{path}", params=query)).status_code == 202:
            pass
        assert answer.status_code == 200, answer.text
        return answer.json()

    def rehearse(self, action, user="approver", status=200, **values):
        answer = self._finished(action, user, self.api(user).post(f"/api/actions/{action}", json=values))
        assert answer.status_code == status, answer.text
        return answer.json() | {"action": action, "user": user}

    def confirm(self, shown, status=200):
        action, user = shown["action"], shown["user"]
        answer = self._finished(
            action, user, self.api(user).post(f"/api/actions/{action}/{shown['id']}/confirm")
        )
        assert answer.status_code == status, answer.text
        return answer.json()

    def do(self, action, user="approver", **values):
        return self.confirm(self.rehearse(action, user, reason="a test", **values))["result"]

    def _finished(self, action, user, answer):
        while answer.status_code == 202:
            answer = self.api(user).get(f"/api/actions/{action}/{answer.json()['id']}")
        return answer


@contextmanager
def running_console(config, public_url=None):
    port, printed = free_port(), []
    with serving_console(config, "127.0.0.1", port, public_url, printed.append) as site:
        console = Console(f"http://127.0.0.1:{port}", site, printed)
        try:
            yield console
        finally:
            for client in console.clients.values():
                client.close()
