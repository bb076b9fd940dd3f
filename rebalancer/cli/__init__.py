"""Commands: parse, call, print. Each imports its library code when it runs, so that `--help` stays quick."""
