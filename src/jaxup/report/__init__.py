"""One model of a report (`document`), a renderer for each format, and baselines."""
