import functools

import jax
import jax.numpy as jnp
import numpy as np


@functools.singledispatch
def kind(x):
    return "other"


@kind.register
def _(x: jax.random.PRNGKeyArray):
    return "key"


print(kind(jnp.ones(2)))
