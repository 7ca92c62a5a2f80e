"""JAX that a recorder could disturb."""
import os

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import checkify, jet
from jax.sharding import Mesh, NamedSharding, PartitionSpec

x = jnp.arange(4.0) / 8


def show(name, value):
    print(name, [np.round(np.asarray(leaf, "float64"), 3).tolist() for leaf in jax.tree_util.tree_leaves(value)])


def fresh():
    """The same function at new places, as only the first executions of a place are recorded."""
    if "__jaxup__" in dir(__builtins__):
        __jaxup__.start_test()
    return lambda v: layer(v)


def layer(v):
    return jnp.sin(jnp.multiply(v, 2)) + v


def body(carry, v):
    return jnp.tanh(carry + v), jnp.cos(v)


def matvec(v):
    return jnp.multiply(v, 2 + x)


@jax.custom_vjp
def clipped(v):
    return jnp.square(v)


clipped.defvjp(lambda v: (jnp.square(v), v), lambda v, g: (jnp.minimum(jnp.multiply(g, v), 0.2),))


@jax.custom_jvp
def smooth(v):
    return jnp.exp(v)


smooth.defjvp(lambda primals, tangents: (jnp.exp(primals[0]), jnp.multiply(tangents[0], 3)))

show("jit", jax.jit(fresh())(x))
show("hessian", jax.hessian(lambda v, f=fresh(): f(v).sum())(x))
show("vmap", jax.jit(jax.vmap(fresh(), 1))(jnp.ones((2, 3))))
show("remat", jax.jit(jax.grad(lambda v, f=fresh(): jax.checkpoint(f)(v).sum()))(x))
show("scan", jax.grad(lambda v: jax.lax.scan(body, 0.0, v)[0])(x))
show("while", jax.vmap(lambda v: jax.lax.while_loop(lambda c: jnp.less(c, 1), lambda c: jnp.add(c, 0.3), v))(x))
show("cond", jax.vmap(lambda v, f=fresh(): jax.lax.cond(v > 0.2, f, jnp.negative, v))(x))
show("custom", jax.jit(jax.grad(lambda v: jnp.sum(clipped(v) + smooth(v))))(x))
show("solve", jax.jit(jax.value_and_grad(lambda b: jax.scipy.sparse.linalg.cg(matvec, b)[0].sum()))(x))
fresh()
show("transpose", jax.linear_transpose(matvec, x)(x))
show("pmap", jax.pmap(fresh())(x.reshape(2, 2)))
show("checkify", checkify.checkify(jax.jit(fresh()), checkify.float_checks)(x)[1])
show("jet", jet.jet(lambda v: jnp.exp(v), (x,), ((x,),)))
show("keys", jax.jit(lambda key: jax.random.normal(jax.random.split(key)[0]))(jax.random.PRNGKey(0)))
if hasattr(jax.random, "key"):
    show("typed", jax.jit(jax.vmap(lambda key: jax.random.normal(jax.random.fold_in(key, 1))))(jax.random.split(jax.random.key(0))))

mesh = Mesh(np.array(jax.devices()), ["data"])
sharded = jax.jit(fresh())(jax.device_put(x, NamedSharding(mesh, PartitionSpec("data"))))
print("sharded", sharded.sharding.spec)
if hasattr(jax, "shard_map"):
    from jax.experimental import pallas

    def kernel(source, target):
        target[...] = layer(source[...])

    spec = PartitionSpec("data")
    show("shard_map", jax.jit(jax.shard_map(fresh(), mesh=mesh, in_specs=spec, out_specs=spec))(x))
    show("export", jax.export.export(jax.jit(fresh()))(x).call(x))
    fresh()
    show("pallas", pallas.pallas_call(kernel, out_shape=jax.ShapeDtypeStruct(x.shape, x.dtype), interpret=True)(x))

print(jax.make_jaxpr(fresh())(x))
print("callback" in jax.jit(fresh()).lower(x).as_text())

traced_before = jax.jit(fresh())
traced_before(x)
print(jax.make_jaxpr(traced_before)(x))

with jax.checking_leaks():
    show("leaks", jax.jit(fresh())(x))

donated = jnp.ones(100) + 1
jax.jit(fresh(), donate_argnums=0)(donated)
print("donated", donated.is_deleted())


def dead(v):
    jax.pure_callback(lambda v: print("dead code ran") or v, v, v)
    return v


show("dead", jax.jit(dead)(x))


def dead_under_grad(v):
    return jnp.sum(v + jax.lax.stop_gradient(jax.pure_callback(lambda v: print("dead code ran") or v, x, x + 0)))


show("dead under grad", jax.jit(jax.grad(dead_under_grad))(x))
