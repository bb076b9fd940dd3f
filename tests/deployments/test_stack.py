"""The files of the stack, as far as they can be checked without a container engine."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.support.commands import rebalancer
from tests.support.monitoring import PROMETHEUS, ROOT, read_yaml
from tests.support.portfolios import configure, made_up_prices, write_prices
from tests.support.stack import compose_config, copy_stack, prepare, secrets_in

WEBHOOK = "http://127.0.0.1:1/hook?key=a$b&c=#d"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    prepared = copy_stack(tmp_path_factory.mktemp("stack"))
    prepare(prepared, WEBHOOK).check_returncode()
    return prepared


@pytest.fixture(scope="module", params=[False, True], ids=["real", "demo"])
def services(request, folder):
    return compose_config(folder, demo=request.param)["services"]


def test_secrets_are_random_private_and_never_replaced(folder, tmp_path):
    other = copy_stack(tmp_path)
    printed = prepare(other).stdout
    secrets = secrets_in(other)
    (other / "config/rebalancer.toml").write_text("mine")

    prepare(other).check_returncode()

    assert len({*secrets.values(), *secrets_in(folder).values()}) == 2 * len(secrets) == 14
    assert all(re.fullmatch("[0-9a-f]{48}", value) and value not in printed for value in secrets.values())
    assert (other / ".env").stat().st_mode & 0o777 == 0o600
    assert "Nobody is told" in printed
    assert (secrets_in(other), (other / "config/rebalancer.toml").read_text()) == (secrets, "mine")


@pytest.mark.parametrize("webhook", ["example", "https://a.invalid/it's", "https://a.invalid/\nX=1"])
def test_a_malformed_webhook_is_refused(tmp_path, webhook):
    fresh = copy_stack(tmp_path)
    assert prepare(fresh, webhook).returncode == 2
    assert not (fresh / ".env").exists()


def test_the_stack_does_not_start_without_its_secrets(tmp_path):
    with pytest.raises(AssertionError, match=r"run prepare\.sh"):
        compose_config(copy_stack(tmp_path))


def test_every_password_is_a_generated_one(folder, services):
    secrets = secrets_in(folder).values()
    for service in services.values():
        for name, value in service.get("environment", {}).items():
            if re.search("PASSWORD|SECRET|AUTH|DATABASE.*URL", name):
                assert any(secret in value for secret in secrets), name
    login = services["prefect"]["environment"]["PREFECT_SERVER_API_AUTH_STRING"]
    assert services["job"]["environment"]["PREFECT_API_AUTH_STRING"] == login


def test_services_are_pinned_watched_and_on_loopback_and_their_mounts_exist(services):
    assert set(services) == {
        "postgres",
        "migrate",
        "prefect",
        "job",
        "console",
        "exporter",
        "prometheus",
        "alertmanager",
        "grafana",
    }
    for service in services.values():
        if "build" not in service:
            assert re.search(r":v?\d+\.\d+", service["image"])
            assert service["healthcheck"]["test"]
            assert any(volume["type"] == "volume" for volume in service["volumes"])
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        for mount in (volume for volume in service.get("volumes", []) if volume["type"] == "bind"):
            assert Path(mount["source"]).exists()
            assert mount["read_only"]
    for name in ("job", "console", "exporter"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"


def test_every_service_can_read_its_mounts_in_a_checkout_made_under_umask_077(tmp_path):
    closed = copy_stack(tmp_path)
    subprocess.run(["chmod", "-R", "go=", tmp_path], check=True)
    subprocess.run(["sh", closed / "prepare.sh"], umask=0o077, check=True, capture_output=True)

    stacks = [compose_config(closed, demo=demo)["services"].values() for demo in (False, True)]
    volumes = [volume for stack in stacks for service in stack for volume in service.get("volumes", [])]
    mounts = {Path(volume["source"]) for volume in volumes if volume["type"] == "bind"}
    assert len(mounts) == 8
    for path in (each for mount in mounts for each in (mount, *mount.rglob("*"))):
        needed = 0o005 if path.is_dir() else 0o004
        assert path.stat().st_mode & needed == needed, path
    assert (closed / ".env").stat().st_mode & 0o777 == 0o600

    (own := closed / "config" / "prices.csv").touch(mode=0o600)
    assert f"unable to read {own}" in prepare(closed).stderr
    assert own.stat().st_mode & 0o777 == 0o600


def test_grafana_has_the_security_fixes_and_keeps_the_plugins_of_its_image(services):
    grafana = services["grafana"]
    assert Version(grafana["image"].rpartition(":")[2]) >= Version("13.2.2")
    assert grafana["environment"]["GF_PLUGINS_PREINSTALL_AUTO_UPDATE"] == "false"


def test_configuration_files_name_the_ports_that_services_listen_on(services):
    config = read_yaml(PROMETHEUS / "prometheus.yml")
    provisioning = ROOT / "monitoring/grafana/provisioning"
    sources = read_yaml(provisioning / "datasources/rebalancer.yml")["datasources"]
    scraped = [*config["scrape_configs"], config["alerting"]["alertmanagers"][0]]
    addresses = [each["static_configs"][0]["targets"][0] for each in scraped]
    for address in addresses + [source["url"].removeprefix("http://") for source in sources]:
        host, port = address.split(":")
        assert port in " ".join(services[host]["command"] or services[host]["healthcheck"]["test"])
    grafana = services["grafana"]
    password = sources[1]["secureJsonData"]["password"].removeprefix("$")
    assert grafana["environment"][password] == services["migrate"]["environment"][password]
    path = read_yaml(provisioning / "dashboards/rebalancer.yml")["providers"][0]["options"]["path"]
    assert path in [volume["target"] for volume in grafana["volumes"]]


def test_the_demo_stack_has_the_demos_portfolios_and_shares_no_volume_or_webhook(folder):
    real, demo = compose_config(folder), compose_config(folder, demo=True)
    own = tomllib.loads((ROOT / "deployments/examples/demo.toml").read_text())
    del own["sqlite"]

    assert tomllib.loads((folder / "stack/demo/rebalancer.toml").read_text()) == own
    assert not {each["name"] for each in real["volumes"].values()} & {
        each["name"] for each in demo["volumes"].values()
    }
    webhooks = [each["services"]["alertmanager"]["environment"]["ALERT_WEBHOOK_URL"] for each in (real, demo)]
    assert webhooks == [WEBHOOK.replace("$", "$$"), ""]  # `config` prints a literal dollar twice


def test_seeding_leaves_real_portfolios_alone(home):
    write_prices(made_up_prices())
    configure()
    assert "never backdated" in rebalancer("seed", status=2).err
    rebalancer("run", "--as-of", "2023-06-30")

    demo = ROOT / "deployments/stack/demo/rebalancer.toml"
    assert "real portfolio 'core'" in rebalancer("seed", "--config", demo, status=2).err


def test_constraints_pin_every_requirement_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = [line for extra in project["project"]["optional-dependencies"].values() for line in extra]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]

    assert all(not pin.url and [each.operator for each in pin.specifier] == ["=="] for pin in pins)
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    for line in [*project["project"]["dependencies"], *extras, *project["dependency-groups"]["dev"]]:
        wanted = Requirement(line)
        assert canonicalize_name(wanted.name) in versions, f"regenerate constraints.txt for {line}"
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_image_is_given_every_package_and_no_secret():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]["packages"]
    patterns = (ROOT / ".dockerignore").read_text().split()

    assert {f"!{package}" for package in packages} <= set(patterns)
    assert patterns.index("deployments/.env*") > patterns.index("!deployments")
