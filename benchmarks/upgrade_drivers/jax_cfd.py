"""Twenty steps of decaying turbulence, with the pressure solved by conjugate gradients."""

import jax
import jax.numpy as jnp
from jax_cfd import base as cfd

grid = cfd.grids.Grid((32, 32), domain=((0, 2 * jnp.pi), (0, 2 * jnp.pi)))
velocity = cfd.initial_conditions.filtered_velocity_field(jax.random.PRNGKey(0), grid, 2.0)
step = jax.jit(
    cfd.equations.semi_implicit_navier_stokes(
        density=1.0, viscosity=1e-2, dt=0.01, grid=grid, pressure_solve=cfd.pressure.solve_cg
    )
)
for _ in range(20):
    velocity = step(velocity)
print("result", sum(float(jnp.mean(each.data**2)) for each in velocity))
