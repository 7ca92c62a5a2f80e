from jax.experimental.shard_map import shard_map

__all__ = ["shard_map"]
