"""Everything that can be done. Importing a module declares its actions."""

from rebalancer.web.actions import accounts, deciding, freezes, prices

__all__ = ["accounts", "deciding", "freezes", "prices"]
