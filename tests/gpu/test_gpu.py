"""Real nvcc binaries, vendor libraries and frameworks on a real GPU."""

import importlib.util
import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BUILD, COMMAND, MPIRUN, SOURCE, check, has_gpu, kinds, line_of, lines, only, run
from scenario import Flavour, judge

pytestmark = pytest.mark.skipif(not has_gpu(), reason="there is no NVIDIA GPU")

PROGRAMS = BUILD / "tests/gpu"
# A process takes a good part of a second to get a context, so the variants run a sample.
SAMPLE = "traffic_|captured_|stream_ordered|_reset|pitched_|module_variable|late_destructor"
FLAVOURS = [
    Flavour(name, BUILD / f"tests/scenarios/nvcc-{name}", only="" if name == "static" else SAMPLE)
    for name in ("static", "shared", "per-thread", "other")
]
FLAVOURS += [
    Flavour("defects", PROGRAMS / "defects"),
    Flavour("inside", BUILD / "tests/scenarios/nvcc-inside-static", is_deep=True),
    Flavour(
        "inside-other",
        BUILD / "tests/scenarios/nvcc-inside-other",
        only="graph|variable|past_the_end|reset",
        is_deep=True,
    ),
]
OPENMP_SAMPLE = (
    "enters_twice|deferred|declared|member_|traffic_|freed_memory|section_is_one_short|"
    "section_of_an_earlier|alloc_stands|poison_reaches|update_to_is_missing_before|to_stands_for|"
    "map_to_finds|system_calls_fill|attached_pointer_comes|references_are_counted|threads_share_an|"
    "threads_map_one|threads_map_sections|data_region|same_output|device_pointer_|halo_does"
)
# With clang, these defects really fault on the GPU, and libomptarget then aborts.
OPENMP_FAULTS = "assigns_to|task_reductions"
FLAVOURS += [
    Flavour("openmp-gcc", PROGRAMS / "openmp-gcc", only=f"{OPENMP_SAMPLE}|{OPENMP_FAULTS}"),
    Flavour("openmp-clang", PROGRAMS / "openmp-clang", only=OPENMP_SAMPLE),
    Flavour("openmp-clang", PROGRAMS / "openmp-clang", only=OPENMP_FAULTS, aborts_on_defects=True),
]
# These tests share one GPU, and JAX would take three quarters of it.
SHARE = {"XLA_PYTHON_CLIENT_MEM_FRACTION": "0.05"}


@pytest.mark.parametrize(
    "flavour, name", [case for f in FLAVOURS if has_gpu() for case in f.cases()]
)
def test_scenario(flavour, name):
    judge(flavour, name)


def workload(name):
    framework = name.split("_")[0]
    if not importlib.util.find_spec(framework):
        pytest.skip(f"{framework} is not installed")
    return [sys.executable, SOURCE / "tests/gpu/workloads.py", name]


def assert_unharmed(command, **environment):
    with ThreadPoolExecutor() as pool:
        native = pool.submit(run, *command, **environment)
        modes = [
            pool.submit(check, *command, options=o, **environment) for o in ("", "mode=strict")
        ]
    native = native.result()
    assert native.status == 0, native.stderr
    for checked in (mode.result() for mode in modes):
        assert (checked.status, checked.stdout) == (0, native.stdout), checked.stderr
        assert checked.reports and all(r["complete"] for r in checked.reports), checked.stderr
        assert not checked.alarms and "growth" not in kinds(checked.findings), checked.stderr


@pytest.mark.parametrize(
    "name, environment",
    [
        ("torch_training", {}),
        ("torch_training", {"PYTORCH_NO_CUDA_MEMORY_CACHING": 1}),
        ("torch_training", {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}),
        ("torch_training", {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}),
        ("torch_graph", {}),
        ("torch_two_streams", {}),
        ("torch_compiled", {}),
        ("torch_compiled_graphs", {}),
        ("torch_distributed", {}),
        ("transformers_training", {}),
        ("transformers_generate", {}),
        ("timm_training", {}),
        ("torch_loader", {}),
        ("torch_saved_download", {}),
        ("torch_profiled", {}),
        ("cupy_arrays", {}),
        ("jax_gradient", SHARE),
    ],
)
def test_framework_is_unharmed(name, environment):
    assert_unharmed(workload(name), **environment)


@pytest.mark.parametrize("name", ["torch_compiled", "torch_compiled_graphs", "cupy_arrays"])
def test_generated_kernels_are_checked_and_unharmed(name):
    native, deep = run(*workload(name)), check(*workload(name), options="mode=deep")
    assert (deep.status, deep.stdout, deep.alarms) == (0, native.stdout, []), deep.stderr
    assert sum(report["totals"]["launches_checked"] for report in deep.reports) > 0, deep.stderr


@pytest.mark.parametrize(
    "name, pool, keys",
    [
        ("torch_figures", "PyTorch", "allocations frees peak at_exit reserved"),
        ("cupy_figures", "CuPy", "allocations frees at_exit reserved"),
    ],
)
def test_figures_equal_the_frameworks_own(name, pool, keys):
    result = check(*workload(name))
    pools = {p["name"]: p for place in result.report["memory"] for p in place.get("pools", [])}
    print(name, result.stdout)
    assert [pools[pool][key] for key in keys.split()] == json.loads(result.stdout)


def test_the_line_that_keeps_tensors_is_named_first():
    first = check(*workload("transformers_planted_growth")).findings[0]
    assert (first["kind"], first["details"]["step"]) == ("growth", 4 << 20)
    assert first["stacks"]["at"][0]["line"] == line_of("tests/gpu/workloads.py", "history +=")


def test_round_trip_names_the_python_line():
    result = check(*workload("torch_planted_round_trip"), options="content_hashes=1")
    finding = only(result.findings, "round-trip")
    assert line_of("tests/gpu/workloads.py", "saved.cuda()") in lines(finding, "workloads.py")
    assert finding["range"] == "checkpoint"


def test_a_download_that_is_saved_too_early_names_the_python_line():
    result = check(*workload("torch_planted_early_save"), options="mode=strict")
    finding = only(result.alarms, "stream-race")
    assert line_of("tests/gpu/workloads.py", "file.write(") in lines(finding, "workloads.py")
    assert result.stdout == f"{4 << 20}\n"


@pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="it takes the whole GPU")
def test_out_of_memory_names_the_python_line():
    finding = only(check(*workload("torch_planted_growth")).alarms, "out-of-memory")
    assert line_of("tests/gpu/workloads.py", "history.append") in lines(finding, "workloads.py")


def exchange(ranks, program="exchange"):
    if not shutil.which("mpirun") or not (PROGRAMS / program).exists():
        pytest.skip("there is no MPI")
    return [*MPIRUN, "-n", ranks, PROGRAMS / program]


def test_ranks_exchange_a_buffer_by_ipc():
    assert_unharmed(exchange(2))


@pytest.mark.parametrize("memory", ["staged", "managed", "device"])
def test_a_halo_is_sent_with_and_without_a_wait(memory):
    command = [*exchange(2, "halos"), memory]
    waiting = check(*command)
    if memory == "device" and run(*command).status != 0:  # this MPI is not GPU-aware
        assert "ERROR host-accessed-device in MPI_Sendrecv" in waiting.stderr
        return
    assert (waiting.stdout, waiting.alarms) == ("2000\n", []), waiting.stderr
    found = {(f["kind"], f["reason"]) for f in check(*command, "unsynchronised").alarms}
    assert found == {("stream-race", "send")}


def test_a_program_with_the_static_runtime_can_export_in_strict_mode():
    assert check(PROGRAMS / "exporter", options="mode=strict").status == 0
    assert check(PROGRAMS / "exporter", options="mode=strict:guard_pages=1").status == 1


def test_the_rank_that_leaks_is_named(tmp_path):
    result = run(COMMAND, "run", "--json", tmp_path / "job.json", "--", *exchange(4), "leak")
    report = json.loads((tmp_path / "job.json").read_text())
    assert (only(report["findings"], "leak")["ranks"], report["job"]["ranks"]) == ("2", "0-3")
    assert "rank 2" in result.stderr


def kokkos():
    if not (PROGRAMS / "kokkos-cuda").exists():
        pytest.skip("Kokkos for CUDA was not given to the build")
    return PROGRAMS / "kokkos-cuda"


def test_kokkos_is_unharmed():
    assert_unharmed([kokkos()])


@pytest.mark.parametrize(
    "defect, options, kind, label, text",
    [
        ("leak", "", "leak", "scratch", 'new Field("scratch"'),
        ("host-view", "", "device-accessed-host", "boundary", '"apply boundary"'),
        ("needless-copy", "content_hashes=1", "duplicate-copy", "source", "(source, initial)"),
    ],
)
def test_kokkos_defect_is_named_by_label_and_line(defect, options, kind, label, text):
    finding = only(check(kokkos(), defect, options=options).findings, kind)
    assert finding["label"] == label
    assert line_of("tests/backends/programs/kokkos.cpp", text) in lines(finding, "kokkos.cpp")


LIBRARIES = ["cublas", "cufft", "curand", "cusolver", "thrust"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_library_is_unharmed(library):
    assert_unharmed([PROGRAMS / "libraries", library])


@pytest.mark.parametrize("library", LIBRARIES)
def test_dropped_handle_is_a_leak(library):
    result = check(PROGRAMS / "libraries", library, "drop")
    leaks = [finding for finding in result.alarms if "leak" in finding["kind"]]
    functions = {frame.get("function", "") for leak in leaks for frame in leak["stacks"]["at"]}
    assert any(name.startswith(f"use_{library}") for name in functions), result.stderr


@pytest.mark.parametrize("name", ["nvcc", "torch_training", "cupy_arrays", "jax_gradient"])
def test_counts_equal_cuptis(name):
    command = [PROGRAMS / "libraries", "thrust"] if name == "nvcc" else workload(name)
    # CUPTI sees the calls that build a graph, and spacesan counts its replays.
    no_graphs = {"XLA_FLAGS": "--xla_gpu_enable_command_buffer="}
    result = check(*command, LD_PRELOAD=PROGRAMS / "libcupti_counter.so", **SHARE, **no_graphs)
    (counted,) = re.findall(rf"^CUPTI {result.report['process']['pid']} (.*)", result.stderr, re.M)
    print(name, counted)
    assert result.report["totals"].items() >= json.loads(counted).items()
    assert result.report["totals"]["launches"] and not result.alarms, result.stderr


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_openmp_counts_once_under_its_own_names(compiler):
    program = PROGRAMS / f"offload-{compiler}"
    if not program.exists():
        pytest.skip(f"{compiler} cannot offload to this GPU")
    result = check(program)
    assert (result.stdout, result.alarms) == ("30000 10\n", []), result.stderr
    totals = {"allocations": 7, "frees": 7, "copies": 14, "launches": 5, "resources": 0}
    assert result.report["totals"].items() >= totals.items()
    traffic = {row["to"]: (row["copies"], row["bytes"]) for row in result.report["traffic"]}
    assert traffic == {"device": (7, 8440), "host": (7, 12040)}
    assert not any(site["call"].startswith("cu") for site in result.report["traffic_sites"])
