"""Money: the ledger of weights, and an account's orders."""
