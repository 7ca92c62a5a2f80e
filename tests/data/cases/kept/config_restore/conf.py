import jax

if "jax_pmap_no_rank_reduction" in jax.config.values:
    jax.config.update("jax_pmap_no_rank_reduction", False)
