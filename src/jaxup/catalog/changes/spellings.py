"""Old spellings that still resolve without a warning, and complain only when they are called or loaded."""

from __future__ import annotations

from jaxup.catalog.changes.kinds import Change, Move

CHANGES: tuple[Change, ...] = (
    Move("jax.host_id", ("jax.process_index",), "result = jax.host_id()", legacy=True),
    Move("jax.host_count", ("jax.process_count",), "result = jax.host_count()", legacy=True),
    Move("jax.host_ids", ("jax.process_indices",), "result = jax.host_ids()", legacy=True),
    Move(
        "flax.experimental.nnx",
        ("flax.nnx",),
        "from flax.experimental import nnx\nresult = nnx.Linear(2, 3, rngs=nnx.Rngs(0))(jnp.zeros(2))",
        legacy=True,
    ),
)
