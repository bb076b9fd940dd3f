"""The configuration: every key, its checks, and the objects that the keys are compiled into."""
