"""Programs in the Python frameworks: workloads.py NAME. Each prints its result."""

import sys


def make_training_step():
    """One step of a small transformer, which is bound by launches and not by the GPU."""
    import torch

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(128, 4, 256, dropout=0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    batch = torch.randn(8, 32, 128).pin_memory()

    def step():
        optimizer.zero_grad()
        loss = model(batch.cuda(non_blocking=True)).square().mean()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def torch_training():
    import torch

    step = make_training_step()
    losses = [step() for _ in range(3)]
    image = torch.nn.Conv2d(3, 8, 3).cuda()(torch.ones(4, 3, 32, 32, device="cuda"))
    return round(losses[-1], 2), round(image.sum().item(), 0)


def torch_graph():
    import torch

    values = torch.ones(256, 256, device="cuda")
    (values @ values).sum().item()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = (values @ values).relu().sum()
    for _ in range(5):
        values += 1
        graph.replay()
    return total.item()


def torch_compiled():
    import torch

    function = torch.compile(lambda values: (values.sin() * 2 + values).sum(dim=1).softmax(0))
    values = torch.linspace(0, 1, 4096, device="cuda").reshape(64, 64)
    return [round(function(values + step).max().item(), 3) for step in range(3)]


def torch_loader():
    """Its workers are forked after the GPU is in use."""
    import torch

    total = torch.zeros(1, device="cuda")
    for batch in torch.utils.data.DataLoader(range(64), 8, num_workers=2, pin_memory=True):
        total += batch.cuda(non_blocking=True).sum()
    return total.item()


def torch_profiled():
    import torch

    step = make_training_step()
    with torch.profiler.profile() as profile:
        step()
    return any(event.name == "cudaLaunchKernel" for event in profile.events())


def torch_planted_round_trip():
    import torch

    state = torch.rand(1024, 1024, device="cuda")
    for _ in range(20):
        with torch.cuda.nvtx.range("checkpoint"):
            saved = state.cpu()
            state = saved.cuda()
        state = state * 0.5 + 1
    return round(state.mean().item())


def torch_planted_growth():
    import torch

    history = []
    try:
        while True:
            history.append(torch.empty(8 << 30, dtype=torch.uint8, device="cuda"))
    except torch.OutOfMemoryError:
        return "out of memory"


def cupy_arrays():
    import cupy

    values = cupy.asarray([float(i) for i in range(4096)]).reshape(64, 64)
    with cupy.cuda.Stream():
        cupy.cuda.Device().synchronize()
        for _ in range(5):
            product = (values @ values.T).copy()
        return float(cupy.sort(product.ravel())[-1]), float(abs(cupy.fft.fft(values)).max())


def jax_gradient():
    import jax
    import numpy

    gradient = jax.jit(jax.grad(lambda weights: jax.numpy.tanh(weights @ weights).sum()))
    weights = jax.device_put(numpy.full((64, 64), 0.01, numpy.float32))
    for _ in range(5):
        weights = weights - 0.001 * gradient(weights)
    return round(float(weights.sum()), 1)


if __name__ == "__main__":
    print(globals()[sys.argv[1]]())
