"""A live decision, from its trigger to its approval; and previews, replays and freezes."""
