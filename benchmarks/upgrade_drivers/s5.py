"""Two training steps of a tiny classifier, on made-up sequences."""

from functools import partial

import jax
import jax.numpy as jnp
from s5.seq_model import BatchClassificationModel
from s5.ssm import init_S5SSM
from s5.ssm_init import make_DPLR_HiPPO
from s5.train_helpers import create_train_state, train_step

eigenvalues, _, _, vectors, _ = make_DPLR_HiPPO(4)
ssm = init_S5SSM(
    H=4,
    P=2,
    Lambda_re_init=eigenvalues[:2].real,
    Lambda_im_init=eigenvalues[:2].imag,
    V=vectors[:, :2],
    Vinv=vectors[:, :2].conj().T,
    C_init="trunc_standard_normal",
    discretization="zoh",
    dt_min=0.001,
    dt_max=0.1,
    conj_sym=True,
    clip_eigs=False,
    bidirectional=False,
)
model = partial(BatchClassificationModel, ssm=ssm, d_output=2, d_model=4, n_layers=1, padded=False)
key = jax.random.PRNGKey(0)
state = create_train_state(model, key, False, False, in_dim=1, bsz=2, seq_len=4)
inputs, labels = jax.random.normal(key, (2, 4, 1)), jnp.array([0.0, 1.0])
for _ in range(2):
    state, loss = train_step(state, key, inputs, labels, jnp.ones((2, 4)), model(training=True), False)
    print("result", float(loss))
