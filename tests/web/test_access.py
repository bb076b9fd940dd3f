"""Logins, roles and the checks on every request."""

import re
from datetime import timedelta

import pytest

from portfolio.service.access import users
from portfolio.store.controls import Access
from rebalancer.web.declarations import ACTIONS, READS
from rebalancer.web.uploads import MAX_UPLOAD_BYTES
from tests.support.console import PASSWORD, TESTER, recent_prices, running_console, upload, write_world
from tests.support.portfolios import all_rows
from tests.support.servers import Postgres, wait_for

NEW = {"password": PASSWORD, "again": PASSWORD}


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    config = write_world(
        tmp_path_factory.mktemp("access"), {"core": ""}, recent_prices(), 'sqlite = "own.db"'
    )
    with running_console(config, "http://desk.example:8000") as running:
        running.add_user("ann", "approver")
        yield running


def logged_in(console, name="ann", password=PASSWORD):
    client = console.anonymous()
    assert client.post("/login", data={"name": name, "password": password}).status_code == 303
    return client


def key_in(text):
    return re.search(r"key=(\S+)", text)[1]


def test_the_first_start_prints_a_link_that_works_once_and_no_secret_is_stored(backend):
    config = write_world(".", {"core": ""}, recent_prices())
    with running_console(config) as earlier:
        pass
    with running_console(config) as console:
        client, key = console.anonymous(), key_in(console.printed[-1])
        assert "no user yet" in client.get("/login").text
        assert client.get("/welcome", params={"key": key_in(earlier.printed[-1])}).status_code == 409
        assert client.get("/welcome", params={"key": key}).status_code == 200
        short = client.post(
            "/welcome", data={"key": key, "name": "ann", "password": "short", "again": "short"}
        )
        assert (short.status_code, "12 to 200 characters" in short.text) == (400, True)

        assert client.post("/welcome", data={"key": key, "name": "Ann", **NEW}).status_code == 303

        assert "There are no targets yet" in client.get("/overview").text
        assert (
            console.anonymous().post("/welcome", data={"key": key, "name": "bob", **NEW}).status_code == 409
        )
        token = console.command("users", "token", "ann", "nightly").out.strip()
        assert [(each["name"], each["role"]) for each in console.command("users", "list", "--json").json] == [
            ("ann", "approver")
        ]
    stored = str(all_rows())
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (PASSWORD, key, token))
    with running_console(config) as console:
        assert "key=" not in " ".join(console.printed)
        assert (
            console.anonymous(headers={"Authorization": f"Bearer {token}"}).get("/api/runs").status_code
            == 200
        )


def test_nothing_is_read_or_done_without_a_login(console):
    client = console.anonymous(headers={"Authorization": "Bearer guessed"})
    reads = [("GET", re.sub("{.*?}", "1", each.path)) for each in READS]
    ends = (("POST", ""), ("GET", "/1"))
    for method, path in [
        *reads,
        *((verb, f"/actions/{name}{end}") for name in ACTIONS for verb, end in ends),
    ]:
        assert client.request(method, f"/api{path}").status_code == 401, path
        assert console_login(client.request(method, path)), path


def console_login(answer):
    return answer.status_code == 303 and answer.headers["location"].startswith("/login")


@pytest.mark.parametrize("action", ACTIONS)
def test_a_role_is_needed_for_each_action(console, action):
    lacking = ["viewer", "operator"] if action in ("approve", "reject") else ["viewer"]
    for role in lacking:
        for method, end in (("POST", ""), ("GET", "/1")):
            for prefix in ("", "/api"):
                assert console.api(role).request(method, f"{prefix}/actions/{action}{end}").status_code == 403


def test_the_commands_manage_users_and_take_effect_at_once(console):
    key = key_in(console.command("users", "add", "bob", "--role", "operator").out)
    browser = console.anonymous()
    browser.post("/welcome", data={"key": key, "name": "ignored", **NEW})
    token = console.command("users", "token", "bob", "nightly").out.strip()
    program = console.anonymous(headers={"Authorization": f"Bearer {token}"})

    def statuses():
        return [client.get("/actions/freeze").status_code for client in (browser, program)]

    assert statuses() == [200, 200]
    console.command("users", "role", "bob", "viewer")
    assert statuses() == [403, 403]
    key = key_in(console.command("users", "reset", "bob").out)
    assert statuses() == [303, 403]
    assert browser.post("/login", data={"name": "bob", "password": PASSWORD}).status_code == 401
    browser.post("/welcome", data={"key": key, **NEW})
    console.command("users", "revoke", "bob", "nightly")
    assert statuses() == [403, 303]
    console.command("users", "remove", "bob")
    assert statuses() == [303, 303]
    assert "Did you mean 'ann'" in console.command("users", "role", "anne", "viewer", status=2).err
    assert "not a role" in console.command("users", "add", "cy", "--role", "admin", status=2).err
    assert "is taken" in console.command("users", "add", "scheduler", status=2).err


def test_logging_out_ends_the_session_for_a_copy_of_its_cookie_and_the_audit_trail_has_it(console):
    console.add_user("dee", "viewer")
    console.anonymous().post("/login", data={"name": "dee", "password": "wrong"})
    console.anonymous().post("/login", data={"name": "typed-a-password", "password": "wrong"})
    client = logged_in(console, "dee")
    copy = console.anonymous(cookies=dict(client.cookies))
    assert copy.get("/runs").status_code == 200
    client.post("/logout")

    assert console_login(copy.get("/runs"))
    rows = console.get("/audit")["rows"]
    assert [(row["kind"], row["subject"]) for row in rows if row["actor"] == "dee"][:3] == [
        ("log out", ""),
        ("log in", "from 127.0.0.1"),
        ("failed login", "from 127.0.0.1"),
    ]
    assert "typed-a-password" not in str(rows)
    assert console.get("/audit", portfolio="core")["rows"] == []


def test_changing_a_password_ends_the_other_sessions(console):
    console.add_user("eve", "viewer")
    here, there = logged_in(console, "eve"), logged_in(console, "eve")
    change = {"password": "another long password", "again": "another long password"}
    assert here.post("/me", data={"old": "wrong", **change}).status_code == 400
    assert here.post("/me", data={"old": PASSWORD, **change}).status_code == 303
    assert [client.get("/runs").status_code for client in (here, there)] == [200, 303]
    logged_in(console, "eve", change["password"])


def test_sessions_and_tokens_expire(console, monkeypatch):
    clients, start = (logged_in(console), console.api("viewer")), users.now()
    for hours, expected in ((11, [200, 200]), (13, [401, 200]), (25, [401, 401])):
        monkeypatch.setattr(users, "now", lambda hours=hours: start + timedelta(hours=hours))
        assert [client.get("/api/runs").status_code for client in clients] == expected


def test_guessing_a_password_is_cut_short_for_that_name_alone(console):
    console.add_user("fay", "viewer")
    client = console.anonymous()
    tries = [client.post("/login", data={"name": "fay", "password": each}) for each in [*"12345", PASSWORD]]
    assert [answer.status_code for answer in tries] == [401] * 5 + [429]
    logged_in(console)


@pytest.mark.parametrize(
    ("then", "expected"),
    [("/runs?failed=true", "/runs?failed=true"), ("//other.example", "/"), ("/\\other.example", "/")],
)
def test_a_login_leads_only_to_the_consoles_own_pages(console, then, expected):
    answer = console.anonymous().post("/login", data={"name": "ann", "password": PASSWORD, "then": then})
    assert answer.headers["location"] == expected
    assert {"httponly", "samesite=lax"} <= set(answer.headers["set-cookie"].split("; "))


def test_a_login_on_sqlite_does_not_wait_for_other_work(console):
    def logged():
        return [each["kind"] for each in console.get("/audit")["rows"] if each["actor"] == "early"][:2]

    console.add_user("early", "viewer")
    console.get("/audit")
    with console.site.database.write():
        client = logged_in(console, "early")
        assert client.get("/overview").status_code == 200
        wrong = console.anonymous().post("/login", data={"name": "early", "password": "not the password"})
        assert wrong.status_code == 401
    wait_for(lambda: logged() == [Access.FAILED_LOGIN, Access.LOG_IN], "the audit trail")
    assert client.get("/overview").status_code == 200


def test_a_login_that_is_not_stored_yet_ends_with_its_password(console):
    console.add_user("late", "viewer")
    with console.site.database.rehearsal(keep=True) as database:
        users.reset_password(database, "late", TESTER)
        client = logged_in(console, "late")
    assert client.get("/api/overview").status_code == 401


def test_it_answers_only_under_its_own_names(console):
    names = {"localhost:1": 200, "127.0.0.1": 200, "[::1]:80": 200, "desk.example:8000": 200}
    names |= {"other.example": 400, "localhost.other.example": 400, "127.0.0.11": 400, "localhost1": 400}
    client = console.anonymous()
    assert {name: client.get("/login", headers={"Host": name}).status_code for name in names} == names


def test_a_form_from_another_site_or_port_is_refused(console):
    client, form = logged_in(console), {"portfolio": "core", "reason": "why"}
    for headers, status in (
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({"Origin": console.url}, 303),
    ):
        assert client.post("/actions/freeze", data=form, headers=headers).status_code == status, headers
    assert client.post("/login", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.get("/runs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_uploads_are_limited_and_their_names_say_nothing_of_the_server(console, tmp_path):
    client, values = console.api("operator"), {"account": "core", "reason": "why"}
    large = b"x" * 2 * MAX_UPLOAD_BYTES
    assert (
        client.post("/actions/import-holdings", data=values, files={"file": ("a.csv", large)}).status_code
        == 413
    )
    assert client.post("/api/actions/import-holdings", content=iter([large])).status_code == 413

    def refusal(file):
        return console.rehearse("import-holdings", "operator", 400, file=file, **values)["detail"]

    assert "at most 5 MB" in refusal(upload("x" * (MAX_UPLOAD_BYTES + 1)))
    assert "must end in .csv" in refusal(upload("print(1)", "mine.py"))
    message = refusal(upload("Symbol,Quantity\nA,1\n", str(tmp_path / "mine.csv")))
    assert message.startswith("mine.csv has no row for cash")
    assert list(tmp_path.iterdir()) == []
    assert "file:" in refusal(str(console.site.config_path))


@pytest.mark.parametrize(
    "line", ['groups = "prices.parquet"', 'estimator = "mine:damped"', 'tickers = "a.csv"']
)
def test_a_preview_names_no_file_or_code(console, line):
    refused = console.rehearse("preview", "operator", 400, portfolio="core", other_limits=line)
    assert "is not a limit" in refused["detail"]


def test_without_its_database_it_says_so_and_names_no_address(home, monkeypatch):
    with Postgres() as postgres:
        monkeypatch.setenv("REBALANCER_DATABASE_URL", postgres.new_database())
        with running_console(write_world(".", {"core": ""}, recent_prices())) as console:
            client = console.api("viewer")
            postgres.stop()
            for path in ("/login", "/runs", "/api/runs"):
                answer = client.get(path)
                assert (answer.status_code, "cannot use its database" in answer.text) == (503, True)
                assert str(postgres.port) not in answer.text
            postgres.start()
            assert client.get("/runs").status_code == 200
