"""Three kernels of Triton's, for kernels.py. Prints the name, milliseconds and a digest of each."""

import statistics
import sys

import torch
import triton
import triton.language as tl

COUNT, ORDER, TILE = 1 << 25, 4096, 128


@triton.jit
def add(out, source, count, width: tl.constexpr):
    places = tl.program_id(0) * width + tl.arange(0, width)
    inside = places < count
    tl.store(out + places, tl.load(source + places, mask=inside) + 1, mask=inside)


@triton.jit
def softmax(out, source, length, width: tl.constexpr):
    inside = tl.arange(0, width) < length
    places = tl.program_id(0) * length + tl.arange(0, width)
    values = tl.load(source + places, mask=inside, other=float("-inf"))
    weights = tl.exp(values - tl.max(values, 0))
    tl.store(out + places, weights / tl.sum(weights, 0), mask=inside)


@triton.jit
def matmul(out, source, order, width: tl.constexpr):
    rows = (tl.program_id(0) * width + tl.arange(0, width))[:, None]
    columns = (tl.program_id(1) * width + tl.arange(0, width))[None, :]
    left = source + rows * order + tl.arange(0, 64)[None, :]
    right = source + tl.arange(0, 64)[:, None] * order + columns
    sums = tl.zeros((width, width), tl.float32)
    for _ in range(0, order, 64):
        sums += tl.dot(tl.load(left), tl.load(right))
        left += 64
        right += 64 * order
    tl.store(out + rows * order + columns, sums.to(tl.float16))


def measure(kernel, grid, source, *numbers):
    out, times, rounds = torch.zeros_like(source), [], int(sys.argv[1])
    kernel[grid](out, source, *numbers, num_warps=8)
    digest = out.view(torch.int32).sum().item()
    for _ in range(rounds):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(1_000_000)  # so that the time of the launch itself does not count
        start.record()
        kernel[grid](out, source, *numbers, num_warps=8)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    print(f"triton_{kernel.__name__} {statistics.median(times)} {digest:x}", flush=True)


torch.manual_seed(0)
noise = torch.rand(COUNT, device="cuda")
measure(add, (COUNT // 1024,), noise, COUNT, 1024)
measure(softmax, (COUNT // ORDER,), noise, ORDER, ORDER)
measure(matmul, (ORDER // TILE, ORDER // TILE), noise.half(), ORDER, TILE)
