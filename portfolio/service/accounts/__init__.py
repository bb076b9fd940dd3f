"""Real money: importing holdings and fills, keeping the journals, and making orders."""
