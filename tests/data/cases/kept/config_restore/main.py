import conf
import jax

jax.config.update("jax_pmap_no_rank_reduction", True)
import jax.numpy as jnp

print(jax.pmap(lambda x: x)(jnp.ones((4, 2))).addressable_shards[0].data.shape)
