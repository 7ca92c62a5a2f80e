"""Three updates of the learner on a made-up batch, and then an action."""

import numpy as np
from common import Batch
from learner import Learner

random = np.random.RandomState(0)
observations, following = random.randn(2, 8, 5).astype("float32")
actions = random.uniform(-1, 1, (8, 2)).astype("float32")
batch = Batch(observations, actions, random.randn(8).astype("float32"), np.ones(8, "float32"), following)
learner = Learner(0, observations[:1], actions[:1], hidden_dims=(16, 16), max_steps=100)
for _ in range(3):
    info = learner.update(batch)
    print("result", float(info["critic_loss"]), float(info["actor_loss"]))
print("result", *learner.sample_actions(observations[0]))
