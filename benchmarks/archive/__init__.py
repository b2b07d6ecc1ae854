"""How fast `newsmap archive` is, and how much memory it takes. docs/benchmarks.md has the figures."""
