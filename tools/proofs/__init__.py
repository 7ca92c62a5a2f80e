"""Runs the example of every written entry on real releases: `python -m tools.proofs [WORD...]`.

An example is a short script that leaves its outcome in `result`. It may use the names in `claims.IMPORTS`
(`jax`, `jnp`, `np`, `nn`, `nnx`, `optax`, ...) without importing them, and sees four CPU devices.

A table takes part through a module in `tools.proofs.tables` with a function `claims()`, which yields a
`Claim` for each entry, even one that lacks an example (the tests then fail). For example:

    def claims() -> Iterator[Claim]:
        for entry in KEYWORDS:
            library = catalog.library(entry.library)
            works, changed = library.before(entry.since), library.since(entry.since)
            yield Claim(f"{entry.function}({entry.keyword}=)", entry, library, entry.example, works, changed)

Each claim is held to these steps:

1. The example runs on the last release in `works`. That gives the expected outcome.
2. On the first later release in `changed`, it fails, warns or gives another outcome, and jaxup reports it.
3. `jaxup fix --unsafe-fixes` rewrites it for every target `==R` and `>=R`. Each distinct text, and
   `way_back`, gives the expected outcome without a deprecation warning, on the oldest and the newest release
   that it is meant for. Structure, shapes and dtypes must be equal, and values close.

One process runs all scripts of a release, and restores config options and `os.environ` after each.
"""
