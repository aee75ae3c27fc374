"""The study: grids of runs, the store that keeps them, and their tables and figures."""
