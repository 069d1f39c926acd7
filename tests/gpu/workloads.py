"""Programs in the Python frameworks: workloads.py NAME. Each prints its result."""

import os
import sys


def make_training_step(wrap=lambda model: model):
    """One step of a small transformer, which is bound by launches and not by the GPU."""
    import torch

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(128, 4, 256, dropout=0, batch_first=True)
    model = wrap(torch.nn.TransformerEncoder(layer, 4).cuda())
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


def torch_two_streams():
    """A fresh tensor is filled on another stream while its own is busy, so its poison is late."""
    import torch

    side = torch.cuda.Stream()
    tensors = [torch.ones(64, device="cuda")]  # loading the kernel later would wait for the GPU
    for size in (1 << 8, 1 << 12, 1 << 16, 1 << 20):
        torch.cuda._sleep(200_000_000)
        tensors.append(torch.empty(size, device="cuda"))
        with torch.cuda.stream(side):
            tensors[-1].fill_(1)
        torch.cuda.synchronize()
    return [tensor.sum().item() for tensor in tensors]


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


def save_download(waits):
    import tempfile

    import torch

    result = torch.ones(1 << 20, device="cuda")
    with tempfile.TemporaryFile() as file:
        on_host = result.to("cpu", non_blocking=True)
        if waits:
            torch.cuda.synchronize()
        return file.write(on_host.numpy())


def torch_saved_download():
    return save_download(waits=True)


def torch_planted_early_save():
    return save_download(waits=False)


def torch_planted_growth():
    import torch

    history = []
    try:
        while True:
            history.append(torch.empty(8 << 30, dtype=torch.uint8, device="cuda"))
    except torch.OutOfMemoryError:
        return "out of memory"


def torch_figures():
    """Ends without freeing anything, and prints PyTorch's own figures."""
    import torch

    step = make_training_step()
    for _ in range(5):
        step()
    stats = torch.cuda.memory_stats()
    names = "allocation.all.allocated allocation.all.freed requested_bytes.all.peak"
    names += " requested_bytes.all.current reserved_bytes.all.current"
    end_with([stats[name] for name in names.split()])


def end_with(result):
    print(result, flush=True)
    os._exit(0)


def make_gpt2():
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.GPT2Config(n_layer=4, n_embd=256, n_head=4, vocab_size=4096)
    config.bos_token_id = config.eos_token_id = None
    return transformers.GPT2LMHeadModel(config).cuda(), torch.randint(4096, (4, 64)).cuda()


def transformers_training(leaks=False):
    import torch

    model, tokens = make_gpt2()
    optimizer = torch.optim.AdamW(model.parameters())
    history = []
    for _ in range(24):
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            output = model(tokens, labels=tokens)
        output.loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        if leaks:
            history += [output.logits.detach().float()]
    return round(output.loss.item(), 1)


def transformers_planted_growth():
    return transformers_training(leaks=True)


def transformers_generate():
    model, tokens = make_gpt2()
    model.eval()
    greedy = model.generate(tokens, max_new_tokens=48, do_sample=False, pad_token_id=0)
    beams = model.generate(tokens, max_new_tokens=12, num_beams=3, pad_token_id=0)
    return greedy[:, -1].tolist(), beams[:, -1].tolist()


def timm_training():
    import timm
    import torch

    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    losses = []
    for name in ("resnet18", "vit_tiny_patch16_224"):
        model = timm.create_model(name, num_classes=10).cuda()
        optimizer = torch.optim.SGD(model.parameters(), 0.001, momentum=0.9)
        images, labels = torch.randn(8, 3, 224, 224).cuda(), torch.randint(10, (8,)).cuda()
        for _ in range(10):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
        losses.append(round(loss.item(), 1))
    return losses


def train_perceptron(wrap):
    import torch

    torch.manual_seed(0)
    layers = [torch.nn.Linear(256, 512), torch.nn.GELU(), torch.nn.Linear(512, 256)]
    model = wrap(torch.nn.Sequential(*layers).cuda())
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(12):
        optimizer.zero_grad()
        loss = model(torch.randn(64, 256, device="cuda")).square().mean()
        loss.backward()
        optimizer.step()
    return round(loss.item(), 3)


def torch_compiled_graphs():
    import torch

    return train_perceptron(lambda model: torch.compile(model, mode="reduce-overhead"))


def torch_distributed():
    import torch

    torch.distributed.init_process_group(
        "nccl", store=torch.distributed.HashStore(), rank=0, world_size=1
    )
    loss = train_perceptron(torch.nn.parallel.DistributedDataParallel)
    torch.distributed.destroy_process_group()
    return loss


def cupy_figures():
    """The sizes are multiples of the pool's rounding. Prints CuPy's own figures."""
    import cupy

    class Counter(cupy.cuda.MemoryHook):
        made = freed = 0

        def malloc_postprocess(self, **_):
            self.made += 1

        def free_postprocess(self, **_):
            self.freed += 1

    with Counter() as counter:
        kept = [cupy.ones(128 * size) * 2 + 1 for size in range(1, 30)]
        del kept[::3]
        pool = cupy.get_default_memory_pool()
        end_with([counter.made, counter.freed, pool.used_bytes(), pool.total_bytes()])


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
