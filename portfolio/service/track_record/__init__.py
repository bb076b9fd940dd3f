"""A live portfolio's track record: its trades are posted to the ledger, and each day is stored."""
