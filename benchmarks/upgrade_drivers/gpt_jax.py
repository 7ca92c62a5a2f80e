"""Trains a tiny GPT for three steps, and takes its weights through an Orbax checkpoint."""

import os
import tempfile

import jax
import optax
import orbax.checkpoint
from flax.training.train_state import TrainState
from model import GPT, GPTConfig

model = GPT(GPTConfig(block_size=8, vocab_size=32, num_layers=1, num_heads=2, num_embeds=16))
state = TrainState.create(
    apply_fn=model.apply, params=model.init(jax.random.PRNGKey(0)), tx=optax.adamw(1e-2)
)
tokens = jax.random.randint(jax.random.PRNGKey(1), (4, 9), 0, 32)


@jax.jit
def step(state):
    def loss_of(params):
        logits = state.apply_fn(params, tokens[:, :-1], True)
        return optax.softmax_cross_entropy_with_integer_labels(logits, tokens[:, 1:]).mean()

    loss, grads = jax.value_and_grad(loss_of)(state.params)
    return loss, state.apply_gradients(grads=grads)


for _ in range(3):
    loss, state = step(state)
    print("result", float(loss))
with tempfile.TemporaryDirectory() as folder:
    checkpointer = orbax.checkpoint.PyTreeCheckpointer()
    checkpointer.save(os.path.join(folder, "weights"), state.params)
    restored = checkpointer.restore(os.path.join(folder, "weights"))
print("result", sum(float(abs(each).sum()) for each in jax.tree_util.tree_leaves(restored)))
