"""Charts and self-contained HTML pages, from the results of research and service."""
