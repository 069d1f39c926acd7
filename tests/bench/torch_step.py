"""For each line on standard input, prints the nanoseconds of a PyTorch training step.

With the argument `compiled`, the model goes through torch.compile.
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "gpu"))
from workloads import make_training_step  # noqa: E402

STEPS = 3
WARM_UP = 40  # the allocator's pool settles, and spacesan learns the stacks


def compile_layers(model):
    """The layers are alike, so they share one compilation."""
    for layer in model.layers:
        layer.compile()
    return model


step = make_training_step(compile_layers) if "compiled" in sys.argv else make_training_step()
for _ in range(WARM_UP):
    step()
for _ in sys.stdin:
    start = time.perf_counter_ns()
    for _ in range(STEPS):
        step()
    print((time.perf_counter_ns() - start) / STEPS, flush=True)
