"""Real Chromium goes through each action, for each role, on a desktop and on a phone.

With REBALANCER_PICTURES=FOLDER, a picture of each page is kept there.
"""

import csv
import os
import re
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from rebalancer.web.declarations import ACTIONS, READS
from tests.support.commands import rebalancer
from tests.support.console import PASSWORD, ROLES, recent_prices, running_console, write_world
from tests.support.servers import chromium

WIDTHS = {"desktop": 1280, "phone": 390}
# Each visitor has a portfolio and a suspect ticker that nobody else changes.
VISITS = {f"{role}-{screen}": f"S{number}" for number, (role, screen) in enumerate(product(ROLES, WIDTHS))}
MARKUP = '<img src=x onerror="document.title=1"> {{ 7*7 }}'
PICTURES = os.environ.get("REBALANCER_PICTURES")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    prices = recent_prices([*"ABCDEFGH", "<i>", *VISITS.values()])
    prices = prices / prices.iloc[-1] * 100
    prices.loc[prices.index[-1], list(VISITS.values())] *= 3
    portfolios = dict.fromkeys(
        VISITS, 'tickers = ["A", "B", "C", "<i>"]\nmax_weight = 0.5\nrequire_approval = true'
    )
    portfolios["watch"] = "max_weight = 0.2\nmax_unpriced = 0.9\nbenchmark = { A = 0.5, B = 0.5 }"
    config = write_world(tmp_path_factory.mktemp("browser"), portfolios, prices, 'sqlite = "own.db"')
    rebalancer("run", "watch", "--as-of", prices.index[-150].date(), "--config", config)
    rebalancer("holdings", "watch", "--cash", 1e5, "--as-of", prices.index[-150].date(), "--config", config)
    rebalancer("rebalance", "watch", "--as-of", prices.index[-140].date(), "--config", config)
    rebalancer("run", "--config", config, status=None)
    with running_console(config) as running:
        for role in ROLES:
            running.add_user(role, role)
        running.api("helper", "approver")
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


class Visitor:
    def __init__(self, page, console, name, faults):
        self.page, self.console, self.name, self.faults = page, console, name, faults
        self.role, self.screen = name.split("-")

    def open(self, path):
        self.page.goto(self.console.url + path)
        expect(self.page.locator("progress")).to_have_count(0)

    def press(self, label):
        """With the keyboard."""
        controls = self.page.locator("main a, button").filter(has_text=re.compile(f"^{re.escape(label)}$"))
        controls.first.press("Enter")

    def types(self, first, second):
        for text, key in ((first, "Tab"), (second, "Enter")):
            self.page.keyboard.insert_text(text)
            self.page.keyboard.press(key)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def looks_at(self, name):
        fit = """() => [document.documentElement, ...document.querySelectorAll('.scroll')]
            .every(each => each.scrollWidth <= each.clientWidth)
            && [...document.querySelectorAll('input:not([type=hidden]), select, textarea')]
            .every(each => each.labels.length) && !document.querySelector('main img, main i')"""
        self.page.wait_for_load_state()
        if PICTURES and self.role == "approver":
            self.page.screenshot(path=Path(PICTURES, f"{self.screen}-{name}.png"), full_page=True)
        if not self.page.evaluate(fit):
            self.faults.append(f"{self.name}: {name} does not fit, lacks a label or shows markup")

    def begins(self, button, fields=None, reason=True):
        self.press(button)
        self.page.wait_for_url("**/actions/**")
        self.action = re.search(r"/actions/([\w-]+)", self.page.url)[1]
        for label, value in ((fields or {}) | ({"Reason": MARKUP} if reason else {})).items():
            field = self.page.get_by_label(label, exact=True)
            fill = {Path: field.set_input_files, list: field.select_option}
            next((how for kind, how in fill.items() if isinstance(value, kind)), field.fill)(value)
        self.looks_at(f"{self.action}-form")
        self.press("Show the effect")

    def does(self, button, effect, fields=None):
        self.begins(button, fields)
        self.sees("Not done yet.")
        self.sees(effect)
        self.sees(MARKUP)
        self.looks_at(f"{self.action}-effect")
        self.page.get_by_role("button", name="Confirm").dblclick()
        self.sees("Done.")
        self.looks_at(f"{self.action}-done")

    def signed(self, portfolio):
        rows = self.console.get("/audit", portfolio=portfolio)["rows"]
        return [row["kind"] for row in rows[::-1] if row["portfolio"] and row["reason"] == MARKUP]


@pytest.fixture(scope="module")
def visitors(browser, console):
    """Each logs in once, by keyboard, and must never be sent anywhere else or meet a blocked resource."""
    made, faults = {}, []

    def visitor(name):
        if name not in made:
            page = browser.new_page(viewport={"width": WIDTHS[name.split("-")[1]], "height": 800})
            page.on("request", lambda sent: sent.url.startswith(console.url) or faults.append(sent.url))
            page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            made[name] = new = Visitor(page, console, name, faults)
            new.open("/runs")
            new.looks_at("login")
            expect(page.get_by_label("Name")).to_be_focused()
            new.types(new.role, PASSWORD)
            page.wait_for_url("**/runs")
        return made[name]

    yield visitor
    assert faults == []


def visits(*roles):
    return pytest.mark.parametrize("name", [name for name in VISITS if name.startswith(roles)])


@visits(*ROLES)
def test_every_page_fits_the_screen_and_offers_what_the_role_may_do(visitors, console, name):
    visitor, offered = visitors(name), set()
    decision = console.get(f"/portfolios/{name}")["status"]["proposal"]["id"]
    for declared in READS:
        portfolio = name if "{decision}" in declared.path else "watch"
        query = f"?ticker={VISITS[name]}" * (declared.path == "/price")
        visitor.open(declared.path.format(name=portfolio, decision=decision) + query)
        expect(visitor.page.get_by_role("alert")).to_have_count(0)
        visitor.looks_at(declared.function.__name__)
        offered |= set(re.findall(r'href="/actions/([\w-]+)', visitor.page.content()))
    may = ACTIONS.keys() - {"operator": {"approve", "reject"}, "viewer": ACTIONS.keys()}.get(
        visitor.role, set()
    )
    assert offered | may & {"unfreeze", "cancel-ruling", "accept-fetch"} == may
    for path, words in (
        ("/me", "Your role is"),
        ("/portfolios/wach", "Did you mean 'watch'?"),
        ("/x", "No page"),
    ):
        visitor.open(path)
        visitor.sees(words)
        visitor.looks_at(path.replace("/", "_"))
    for action in ACTIONS.keys() - may:
        visitor.open(f"/actions/{action}")
        visitor.sees("This needs the role")


@visits("operator", "approver")
def test_previewing_rebalancing_and_freezing(visitors, console, name):
    visitor, home = visitors(name), f"/portfolios/{name}"
    visitor.open(home)
    visitor.begins("Preview", {"Largest weight": "0.1"}, reason=False)
    visitor.sees("max_weight")
    expect(visitor.page.get_by_role("alert")).to_be_visible()
    visitor.looks_at("refused")
    visitor.page.get_by_label("Largest weight").fill("0.25")
    visitor.press("Show the effect")
    visitor.sees("max_weight = 0.25 in place of 0.5")
    expect(visitor.page.get_by_role("region", name="Trades")).to_contain_text("+25.00%")
    visitor.looks_at("preview-effect")

    visitor.open(home)
    visitor.does("Rebalance", "will wait for approval")
    assert [row["actor"] for row in console.get(f"{home}/decisions")["rows"]] == [visitor.role, "scheduler"]
    visitor.open(home)
    visitor.does("Freeze", "No targets will be published")
    visitor.press("Back")
    visitor.sees(f"frozen by {visitor.role}")
    visitor.does("Unfreeze", "will be lifted")
    assert visitor.signed(name) == ["rebalance", "freeze", "unfreeze"]


@visits("approver")
def test_rejecting_and_approving(visitors, console, name):
    visitor = visitors(name)
    for button, effect, status in (
        ("Reject", "turned down", "rejected"),
        ("Approve", "published", "published"),
    ):
        decision = console.do("rebalance", "helper", portfolio=name)["id"]
        visitor.open(f"/portfolios/{name}")
        visitor.press("Review")
        visitor.does(button, f"will be {effect}")
        assert console.get(f"/portfolios/{name}/decisions/{decision}")["status"] == status
    assert visitor.signed(name)[-2:] == ["reject", "approve"]


@visits("operator", "approver")
def test_importing_holdings_and_downloading_orders(visitors, console, name, tmp_path):
    visitor, home = visitors(name), f"/accounts/{name}"
    console.do(
        "approve", "helper", portfolio=name, decision=console.do("rebalance", "helper", portfolio=name)["id"]
    )
    (positions := tmp_path / "positions.csv").write_text("Symbol,Quantity\nA,1000\nCASH,0\n")
    visitor.open(home)
    visitor.does("Import holdings", "100,000", {"File": positions})
    visitor.open(home)
    visitor.does("Enter a flow", "will be 5,000.00", {"Amount": "5000"})
    visitor.open(f"{home}/journal")
    visitor.does("Reverse", "1 new entry")
    visitor.open(home)
    visitor.does("Download orders", "will be stored in the journal")
    with visitor.page.expect_download() as download:
        visitor.press("Download the file")
    orders = list(csv.DictReader(download.value.path().read_text().splitlines()))
    weights = console.command("weights", name, "--json").json["weights"]
    held = {"A": 1000.0} | {row["ticker"]: float(row["shares"]) for row in orders[1:]}
    held["A"] -= float(orders[0]["shares"])
    assert held == pytest.approx(
        {ticker: 1000 * weight for ticker, weight in weights.items() if weight}, abs=1.5
    )
    visitor.open(f"{home}/orders")
    visitor.sees(orders[0]["order_id"])
    visitor.looks_at("orders-stored")

    day = recent_prices().index[-1].date()
    (fills := tmp_path / "fills.csv").write_text(f"Date,Symbol,Side,Quantity,Price\n{day},A,sell,10,100\n")
    visitor.open(home)
    visitor.does("Import fills", "1 new entry", {"File": fills})
    visitor.open(home)
    visitor.looks_at("account-traded")

    positions.write_text(f"Account,Symbol,Quantity\n{name},A,990\n{name},CASH,1001\n")
    visitor.open("/accounts")
    visitor.does("Import all holdings", "of 1 account will be imported", {"File": positions})
    visitor.press("Back")
    visitor.does("Download all orders", "They replace the orders of entry", {"Portfolio": name})


@visits("operator", "approver")
def test_ruling_on_a_price(visitors, console, name):
    visitor, ticker = visitors(name), VISITS[name]

    def rulings():
        return [each["ruling"] for each in console.get("/prices") if each["ticker"] == ticker]

    visitor.open("/prices")
    visitor.press(ticker)
    expect(visitor.page.get_by_role("img", name=f"The closes of {ticker}")).to_be_visible()
    visitor.does(
        "Rule on a price", "300.0000 will be replaced by 100", {"Ruling": ["correct"], "Right close": "100"}
    )
    assert rulings() == ["correct 100"]
    visitor.press("Back")
    visitor.does("Cancel a ruling", "will be taken back")
    assert rulings() == [None]
    visitor.press("Back")
    visitor.does("Record a corporate action", "split 0.25", {"Ratio": "0.25"})
    assert rulings() == ["split 0.25"]


@visits("operator", "approver")
def test_accepting_a_held_fetch(visitors, console, name):
    visitor, file = visitors(name), console.site.config_path.with_name("prices.parquet")
    pd.read_parquet(file).rename(columns={"A": "B", "B": "A"}).to_parquet(file)
    console.command("run", name, status=1)
    visitor.open(f"/portfolios/{name}")
    visitor.does("Accept the fetch", "will be stored")
    assert (
        "Nothing speaks"
        in console.rehearse("accept-fetch", "helper", status=409, portfolio=name, reason="again")["detail"]
    )


@visits("approver")
def test_a_new_user_follows_a_link_and_logs_out(visitors, console, name):
    visitor = visitors(name)
    visitor.open("/audit")
    visitor.looks_at("audit-full")
    link = console.command("users", "add", f"new-{visitor.screen}", "--url", console.url).out.split()[-1]
    visitor.page.goto(link)
    visitor.looks_at("welcome")
    visitor.page.get_by_label("New password").focus()
    visitor.types(PASSWORD, PASSWORD)
    visitor.sees("Needs attention")
    visitor.page.keyboard.press("Tab")
    expect(visitor.page.get_by_role("link", name="Skip to the content")).to_be_focused()
    visitor.press("Log out")
    visitor.page.wait_for_url("**/login")
