"""Samples actions from the actor-critic network."""

import jax
import jax.numpy as jnp
from models.actor_critic import ActorCritic

network = ActorCritic(5, 16)
observations = jnp.linspace(-1.0, 1.0, 32).reshape(4, 8)
params = jax.jit(network.init)(jax.random.PRNGKey(0), observations)
policy, value = network.apply(params, observations)
actions = policy.sample(seed=jax.random.PRNGKey(1))
print("result", *actions.tolist(), float(policy.log_prob(actions).sum()), float(value.sum()))
