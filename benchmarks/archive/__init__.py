"""How fast `newsmap archive` is, and how much memory it takes. docs/speed.md has the figures."""
