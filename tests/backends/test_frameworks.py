"""The figures and lines of frameworks' pools. tests/scenarios/tensors.c has their defects."""

import sys

from harness import BUILD, SOURCE, line_of, only, unharmed

TENSORS = "tests/backends/programs/tensors.py"
ARRAYS = "tests/backends/programs/arrays.py"
STANDIN = BUILD / "tests/standins/torch"


def run_torch(tmp_path, library="libc10_cuda.so", **more):
    packages = tmp_path / "site-packages"
    packages.mkdir()
    (packages / "layers.py").write_text(
        "def forward(torch, sizes):\n"
        "    first = torch.torch_empty(sizes[0])\n"
        "    return [first, torch.torch_empty(sizes[1]), torch.torch_empty(sizes[2])]\n"
    )
    return unharmed(sys.executable, SOURCE / TENSORS, STANDIN / library, packages, **more)


def figures(report):
    (pool,) = report["memory"][0]["pools"]
    return [pool[key] for key in ("name", "allocations", "frees", "peak", "at_exit", "reserved")]


def test_tensors_are_counted_and_blamed_on_the_users_lines(tmp_path):
    result = run_torch(tmp_path)
    assert figures(result.report) == ["PyTorch", 4, 1, 4600, 4500, 2 << 20]
    tops = [(h["bytes"], h["stack"][0]) for h in result.report["memory"][0]["peak_holders"]]
    assert [(size, top["line"], top.get("via")) for size, top in tops] == [
        (4000, line_of(TENSORS, "gradient ="), None),
        (600, line_of(TENSORS, "hidden ="), "layers.py:3"),
    ]
    assert not result.alarms and not result.report["notices"]


def test_an_unknown_release_of_pytorch_is_seen_by_segments(tmp_path):
    report = run_torch(tmp_path, "libc10_cuda_unknown.so").report
    assert "pools" not in report["memory"][0] and report["memory"][0]["peak"] == 2 << 20
    assert "release of PyTorch is unknown" in report["notices"][0]


def test_tensors_can_be_switched_off(tmp_path):
    report = run_torch(tmp_path, options="tensors=0").report
    assert "pools" not in report["memory"][0] and not report["notices"]


def test_arrays_are_seen_on_every_thread_and_beside_the_programs_hooks():
    result = unharmed(sys.executable, SOURCE / ARRAYS, "int (int __pyx_skip_dispatch)")
    assert figures(result.report) == ["CuPy", 2, 1, 300, 200, 1024]
    assert result.stdout.split() == ["200", str(1 << 40)]
    assert only(result.alarms, "out-of-memory")["details"]["in_use"] == 300


def test_an_unknown_release_of_cupy_is_seen_by_segments():
    report = unharmed(sys.executable, SOURCE / ARRAYS, "int (void)").report
    assert "pools" not in report["memory"][0]
    assert "release of CuPy is unknown" in report["notices"][0]
