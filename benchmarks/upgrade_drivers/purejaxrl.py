"""Four updates of PPO on CartPole."""

import jax
from ppo import make_train

config = {
    "LR": 2.5e-4,
    "NUM_ENVS": 2,
    "NUM_STEPS": 16,
    "TOTAL_TIMESTEPS": 128,
    "UPDATE_EPOCHS": 1,
    "NUM_MINIBATCHES": 2,
    "GAMMA": 0.99,
    "GAE_LAMBDA": 0.95,
    "CLIP_EPS": 0.2,
    "ENT_COEF": 0.01,
    "VF_COEF": 0.5,
    "MAX_GRAD_NORM": 0.5,
    "ACTIVATION": "tanh",
    "ENV_NAME": "CartPole-v1",
    "ANNEAL_LR": True,
}
trained = jax.jit(make_train(config))(jax.random.PRNGKey(30))
weights = jax.tree_util.tree_leaves(trained["runner_state"][0].params)
print("result", sum(float(abs(each).sum()) for each in weights))
print("result", float(trained["metrics"]["returned_episode_returns"].mean()))
