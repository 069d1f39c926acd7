"""Every scenario on every back end that needs no GPU, by every route to it."""

import pytest
from harness import BUILD, CUDA_STANDIN
from scenario import Flavour, judge

PROGRAMS = BUILD / "tests/scenarios"
ROUTES = ["resolver", "old-resolver", "per-thread", "dlsym", "default-scope"]

FLAVOURS = [
    *(
        Flavour(f"cuda-{r}", PROGRAMS / "standin-static", CUDA_STANDIN | {"ROUTE": r})
        for r in ROUTES
    ),
    Flavour("cuda-shared", PROGRAMS / "standin-shared", CUDA_STANDIN),
    Flavour("cuda-linked", PROGRAMS / "standin-linked", CUDA_STANDIN),
]


@pytest.mark.parametrize("flavour, name", [case for f in FLAVOURS for case in f.cases()])
def test_scenario(flavour, name):
    judge(flavour, name)
