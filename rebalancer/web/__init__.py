"""The web console and its JSON API: a thin layer over `portfolio.service`."""
