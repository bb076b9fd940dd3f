"""The pages and the stub that are made from the code. `python -m reference` writes them."""
