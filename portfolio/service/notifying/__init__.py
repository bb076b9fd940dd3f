"""Telling people what happened: messages are stored with their event, and sent once that is committed."""
