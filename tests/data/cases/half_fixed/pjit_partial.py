import jax

HIGHER_ORDER = ("scan", "pjit")


def inner(eqn):
    if eqn.primitive.name not in HIGHER_ORDER:
        return None
    if eqn.primitive.name == "pjit":
        return eqn.params["jaxpr"]


assert inner(jax.make_jaxpr(jax.jit(lambda x: x + 1))(1.0).eqns[0]) is not None
