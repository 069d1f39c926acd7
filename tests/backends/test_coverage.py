"""Holds the hook tables against the vendors' own lists of functions."""

import os
import re

import pytest
from harness import BUILD, HSA_STANDIN, LIBRARY, SOURCE, hip_6, run


def exports(library):
    lines = run("nm", "-D", "--defined-only", library).stdout.splitlines()
    return {line.split()[-1].split("@")[0] for line in lines}


def assert_covered(functions, backend):
    """Each function is hooked, or matches a line of the back end's list that gives a reason."""
    text = (SOURCE / "backends" / backend / "unhooked.txt").read_text()
    rules = [line.split(None, 1) for line in text.splitlines() if line and line[0] != "#"]
    assert all(len(rule) == 2 for rule in rules), "a line has no reason"
    unhooked = functions - exports(LIBRARY)
    assert len(functions - unhooked) > 50
    assert not {name for name in unhooked if not any(re.fullmatch(r[0], name) for r in rules)}


def test_cuda_header():
    include = os.environ.get("SPACESAN_CUDA_INCLUDE")
    if not include:
        pytest.skip("built without CUDA")
    functions = set()
    for flags in (["-D__CUDA_API_VERSION_INTERNAL"], [], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]):
        header = run("cc", "-E", "-P", *flags, f"{include}/cuda.h").stdout
        functions |= set(re.findall(r"CUresult\s+(cu\w+)\s*\(", header))
    families = (
        "Mem|Launch|Array|Ipc|Multicast|GetGlobal|GetManaged|Instantiate|GraphExec|MappedPointer"
    )
    assert_covered({name for name in functions if re.search(families, name)}, "cuda")


@pytest.mark.parametrize("environment", [HSA_STANDIN, hip_6()], ids=["hip5", "hip6"])
def test_hip_exports(environment):
    program = BUILD / "tests/scenarios/hip"
    if not environment or not program.exists():
        pytest.skip("this HIP runtime is not installed")
    (runtime,) = re.findall(r"libamdhip64\S* => (\S+)", run("ldd", program, **environment).stdout)
    families = "Mem|Malloc|Alloc|Free|Launch|Array|Ipc|Register$|Instantiate|GraphExec|GetGlobal"
    assert_covered({name for name in exports(runtime) if re.search(families, name)}, "hip")


def test_the_library_exports_only_hooks_and_links_no_gpu_library():
    process = set("dlsym free getenv exit _exit _Exit quick_exit __asan_default_options".split())
    process |= set("sigaction signal sysv_signal __sysv_signal bsd_signal ssignal sigset".split())
    process |= set("dlclose pthread_create sigaltstack".split())
    process |= set("execl execle execlp execv execve execveat execvp execvpe fexecve".split())
    process |= set(
        "posix_spawn posix_spawnp system popen setuid seteuid setreuid setresuid".split()
    )
    hooks = r"P?MPI_|cu[A-Z]|(__|_Z\d+)?hip[A-Z]|__tgt_|GOMP_target|(llvm_)?omp_target_|roctxRange"
    hooks += "|nvrtc|GOACC_|acc_|spacesan_|GLIBC_|_ZN3c10|_ZN5torch8autograd"
    assert {name for name in exports(LIBRARY) if not re.match(hooks, name)} == process
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", LIBRARY).stdout)
    assert all(re.match(r"libc\.|libdl\.|libpthread\.|ld-", name) for name in needed), needed
