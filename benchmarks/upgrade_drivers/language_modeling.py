"""The loss and the gradient of a tiny transformer."""

import functools

import haiku as hk
import jax
import jax.numpy as jnp
import optax
import transformer

config = transformer.TransformerConfig(vocab_size=16, embedding_dim=8, num_layers=1, num_heads=2)
model = hk.transform(functools.partial(transformer.transformer_decoder, config=config))
tokens = jnp.arange(12, dtype=jnp.uint8).reshape(2, 6)
params = jax.jit(model.init)(jax.random.PRNGKey(0), tokens)


def loss_of(params):
    return -jnp.take_along_axis(model.apply(params, None, tokens), tokens[..., None], axis=-1).mean()


loss, grads = jax.jit(jax.value_and_grad(loss_of))(params)
print("result", float(loss), float(optax.global_norm(grads)))
