"""Fits a line to noisy points. It was written for JAX 0.4, and fails on today's."""

import jax
import jax.numpy as jnp
from jax.lib import xla_bridge


def loss(params, x, y):
    return jnp.mean((params["w"] * x + params["b"] - y) ** 2)


@jax.jit
def step(params, x, y):
    grads = jax.grad(loss)(params, x, y)
    clipped = {name: jnp.clip(grad, a_min=-1.0, a_max=1.0) for name, grad in grads.items()}
    return jax.tree_map(lambda p, g: p - 0.1 * g, params, clipped)


if __name__ == "__main__":
    print("training on", xla_bridge.get_backend().platform)
    x = jnp.linspace(-1.0, 1.0, 50)
    y = 3.0 * x + 1.0 + 0.1 * jax.random.normal(jax.random.PRNGKey(0), x.shape)
    params = {"w": 0.0, "b": 0.0}
    for _ in range(200):
        params = step(params, x, y)
    print({name: round(float(value), 2) for name, value in params.items()})
