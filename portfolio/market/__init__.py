"""The market: instruments, sources of prices, calendars, the screen, and the view of one day."""
