"""Where the process of the `rebalancer` command begins."""

from rebalancer.startup import start_quickly


def launch() -> None:
    start_quickly(_command)


def _command() -> None:
    from rebalancer.cli.main import main

    main()


if __name__ == "__main__":
    launch()
