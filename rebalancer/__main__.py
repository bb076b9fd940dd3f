"""Where the process of the `rebalancer` command begins."""

from rebalancer.startup import prepare_to_start_quickly


def launch() -> None:
    prepare_to_start_quickly()
    from rebalancer.cli.main import main

    main()


if __name__ == "__main__":
    launch()
