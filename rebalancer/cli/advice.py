"""The library's remedies, as commands."""

from portfolio.errors import Advice, Remedy

_COMMANDS = {
    Remedy.WRITE_CONFIGURATION: "Write one with `rebalancer init`, or pass --config.",
    Remedy.RUN: "Start with `rebalancer run {}`.",
    Remedy.RUN_AGAIN: "`rebalancer run {}` makes it again from the prices as they now are.",
    Remedy.CHOOSE_DAY: "For the files' last day, add --as-of {}.",
    Remedy.REBALANCE: "`rebalancer rebalance {}` makes a fresh one.",
    Remedy.PREVIEW: "To look at that day, use `rebalancer rebalance {} --dry-run --as-of`.",
    Remedy.REVIEW: "Review it with `rebalancer explain {}`, then approve or reject it.",
    Remedy.BACKTEST: "To see how a real portfolio would have done, use `rebalancer backtest`.",
    Remedy.SEE_STATUS: "`rebalancer status` says more.",
    Remedy.SEE_HISTORY: "`rebalancer history {} --all` lists its decisions.",
    Remedy.SEE_FINDINGS: "See `rebalancer prices list --all`.",
    Remedy.ACCEPT_FETCH: "If it is right after all: `rebalancer prices fetch {} --accept --reason TEXT`.",
    Remedy.IMPORT_HOLDINGS: "Import today's holdings with `rebalancer holdings {} FILE`.",
    Remedy.OPEN_ACCOUNT: (
        "Use `rebalancer holdings {0} FILE`, or `rebalancer holdings {0} --cash AMOUNT` for a new account."
    ),
    Remedy.RECONCILE: (
        "Mend the file, or enter what is missing with `rebalancer flow {0} AMOUNT` or `rebalancer fills {0} "
        "FILE`, or a split, spin-off or merger with `rebalancer prices`. Then import again. If the file is "
        "right as it is, add --accept --reason TEXT to the import."
    ),
    Remedy.ACCEPT_ORDERS: "If they are right after all: `rebalancer orders {} --accept --reason TEXT`.",
    Remedy.GIVE_CASH: "Or pass --cash.",
    Remedy.GIVE_FILE_OPTION: "To set it, add --file-option {}=VALUE.",
    Remedy.NEW_LINK: (
        "For a new one, run `rebalancer users reset NAME` on the server, or "
        "`rebalancer users add NAME --role ROLE`."
    ),
    Remedy.ALLOW_CODE: "If you trust it, add --code {}.",
}


def with_advice(message: str, advice: Advice | None) -> str:
    if advice is None:
        return message
    command = _COMMANDS[advice.remedy].format(advice.subject).replace(" `.", "`.").replace("  ", " ")
    return message + command if message.endswith("\n") else f"{message} {command}"
