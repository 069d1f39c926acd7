"""Every scenario on every back end that needs no GPU, by every route to it."""

import re

import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    GOMP_STANDIN,
    HSA_STANDIN,
    LONE_RANK,
    REAL_C10,
    SOURCE,
    hip_6,
)
from scenario import EXPECTATIONS, Flavour, judge

PROGRAMS = BUILD / "tests/scenarios"
ROUTES = ["resolver", "old-resolver", "dlsym", "default-scope"]
SAMPLE = "leak|free|traffic|copy|captured|given"
ONE_GPU = {"STANDIN_ONE_GPU": 1}
NEEDS_TWO_GPUS = "two_gpus|the_other_gpu|between_gpus"
# With -G, pointers and masks reach their uses through calls and memory, where they are not traced.
NEEDS_INLINING = (
    "reaches_two_blocks|did_not_touch|summed_past|not_used|member_unset|and_masked|"
    "warp_barrier_is_missing|write_and_read_one_block|takes_a_group"
)

HIP_5 = HSA_STANDIN | {"MODULE": PROGRAMS / "module.hipfb"}
# Its stream-ordered allocator crashes on the null stream, and hangs when a stream is destroyed.
# It has no virtual memory, and ends a capture whose streams have not joined.
# It damages the heap when a texture object is destroyed.
BROKEN_IN_HIP_5 = (
    "stream_ordered|graph_alloc|guard_page|virtual_memory_stays|failed_end|textures|rocm7_"
)

FLAVOURS = [
    *(
        Flavour(
            f"cuda-{r}",
            PROGRAMS / "standin-static",
            CUDA_STANDIN | {"ROUTE": r},
            only="" if r == "resolver" else SAMPLE,
        )
        for r in ROUTES
    ),
    Flavour(
        "cuda-per-thread",
        PROGRAMS / "standin-static",
        CUDA_STANDIN | {"ROUTE": "per-thread"},
        without="legacy_",
    ),
    # The shared runtime runs each scenario once: on one GPU, unless it needs two.
    Flavour("cuda-shared", PROGRAMS / "standin-shared", CUDA_STANDIN, only=NEEDS_TWO_GPUS),
    Flavour(
        "cuda-one-gpu", PROGRAMS / "standin-shared", CUDA_STANDIN | ONE_GPU, without=NEEDS_TWO_GPUS
    ),
    Flavour("cuda-linked", PROGRAMS / "standin-linked", CUDA_STANDIN),
    Flavour("inside", PROGRAMS / "inside", CUDA_STANDIN, is_deep=True),
    Flavour(
        "inside-debug",
        PROGRAMS / "inside-debug",
        CUDA_STANDIN,
        without=NEEDS_INLINING,
        is_deep=True,
    ),
    Flavour("torch", PROGRAMS / "tensors", CUDA_STANDIN),
    Flavour(
        "torch-real-c10",
        PROGRAMS / "tensors",
        CUDA_STANDIN | {"LD_PRELOAD": REAL_C10},
        lacks="" if REAL_C10 else "PyTorch",
    ),
    Flavour("nvtx", PROGRAMS / "nvtx-heaps", CUDA_STANDIN),
    Flavour("openmpi", PROGRAMS / "openmpi", CUDA_STANDIN | LONE_RANK),
    Flavour("mpich", PROGRAMS / "mpich", CUDA_STANDIN | LONE_RANK),
    Flavour("hip5", PROGRAMS / "hip", HIP_5, without=BROKEN_IN_HIP_5),
    Flavour("hip5-per-thread", PROGRAMS / "hip-per-thread", HIP_5, only="traffic_|overruns"),
    Flavour("openmp-clang", PROGRAMS / "openmp-clang", aborts_on_defects=True),
    Flavour("openmp-gcc", PROGRAMS / "openmp-gcc", GOMP_STANDIN, aborts_on_defects=True),
]
if hip_6():
    HIP_6 = hip_6() | {"MODULE": PROGRAMS / "module.compressed"}
    FLAVOURS.append(Flavour("hip6", PROGRAMS / "hip", HIP_6, without="rocm7_"))
    HIP_7 = HIP_6 | {"LD_PRELOAD": f"{HIP_6['LD_PRELOAD']} {PROGRAMS}/librocm7.so"}
    FLAVOURS.append(Flavour("hip7", PROGRAMS / "hip", HIP_7, only="rocm7_"))
else:
    FLAVOURS.append(Flavour("hip6", PROGRAMS / "hip", lacks="ROCm 6"))


@pytest.mark.parametrize("flavour, name", [case for f in FLAVOURS for case in f.cases()])
def test_scenario(flavour, name):
    judge(flavour, name)


def test_each_file_of_scenarios_is_built():
    listed = (SOURCE / "tests/scenarios/meson.build").read_text()
    files = {expectation.file for expectation in EXPECTATIONS.values()} - {"defects.cu"}
    assert [file for file in files if f"'{file}'" not in listed] == []


def test_each_kind_of_finding_has_a_scenario():
    table = (SOURCE / "core/interface/kinds.h").read_text()
    kinds = set(re.findall(r'X\(\w+, "([a-z-]+)", CLASS_', table))
    shown = {kind for each in EXPECTATIONS.values() for _, _, kind, _ in each.findings}
    assert kinds - shown == {"crash"}  # which tests/shim/test_signals.py has
