"""Five generations of CMA-ES on a bowl."""

import jax
from evosax import CMA_ES

key = jax.random.PRNGKey(0)
strategy = CMA_ES(popsize=8, num_dims=2, elite_ratio=0.5)
params = strategy.default_params
state = strategy.initialize(key, params)
for generation in range(5):
    members, state = strategy.ask(jax.random.fold_in(key, generation), state, params)
    state = strategy.tell(members, ((members - 1.0) ** 2).sum(axis=1), state, params)
    print("result", float(state.best_fitness))
