"""A file into a table of cells, and cells into numbers and dates. Nothing here knows what a column means."""
