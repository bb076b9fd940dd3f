"""Where things stand in a table: its header, the rows that are data, and the role of each column."""
