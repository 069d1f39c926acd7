"""For each line on standard input, prints the nanoseconds of a PyTorch training step.

With the argument `compiled`, the model goes through torch.compile.
"""

import os
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "gpu"))
from workloads import make_training_step  # noqa: E402

STEPS = 3
WARM_UP = 40  # the allocator's pool settles, and spacesan learns the stacks

# A pool of compiler processes for each worker would still be starting while the steps are timed.
os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
is_compiled = "compiled" in sys.argv
step = make_training_step(torch.compile) if is_compiled else make_training_step()
for _ in range(WARM_UP):
    step()
if is_compiled and not torch._dynamo.utils.counters["stats"]["unique_graphs"]:
    sys.exit("torch.compile has compiled nothing")
for _ in sys.stdin:
    start = time.perf_counter_ns()
    for _ in range(STEPS):
        step()
    print((time.perf_counter_ns() - start) / STEPS, flush=True)
