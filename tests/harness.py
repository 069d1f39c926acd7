"""Runs programs with and without spacesan, and collects what they leave behind."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SPACESAN_BUILD", SOURCE / "build")).resolve()
# Another build of spacesan to test, the sanitizer's runtime that it needs, and qemu-user.
PRODUCT = Path(os.environ.get("SPACESAN_PRODUCT", BUILD)).resolve()
RUNTIME = os.environ.get("SPACESAN_RUNTIME", "")
EMULATOR = os.environ.get("SPACESAN_EMULATOR", "").split()
LIBRARY = PRODUCT / "libspacesan.so"
COMMAND = PRODUCT / "spacesan"
WORKLOAD = BUILD / "tests/programs/workload"
ENDINGS = BUILD / "tests/programs/endings"
THREADS = BUILD / "tests/programs/threads"
CUDA_STANDIN = {"LD_LIBRARY_PATH": str(BUILD / "tests/standins/cuda")}
HSA_STANDIN = {"LD_LIBRARY_PATH": str(BUILD / "tests/standins/hsa")}
GOMP_STANDIN = {"LD_LIBRARY_PATH": str(BUILD / "tests/standins/gomp")}
REAL_C10 = os.environ.get("SPACESAN_C10", "")
NO_OTHER_PYTHON = pytest.param(None, marks=pytest.mark.skip("no other Python is installed"))
PYTHONS = [sys.executable, *(os.environ.get("SPACESAN_PYTHONS", "").split() or [NO_OTHER_PYTHON])]
MPIRUN = ["mpirun", "--oversubscribe", *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]
# One process that sends to itself needs no launcher and no network.
LONE_RANK = {
    "OMPI_MCA_ess_singleton_isolated": 1,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
    "UCX_TLS": "self",
    "HWLOC_COMPONENTS": "-gl,-opencl,-pci",
}
SCHEMA = jsonschema.Draft7Validator(json.loads((SOURCE / "docs/report.schema.json").read_text()))


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    reports: list

    @property
    def report(self):
        assert len(self.reports) == 1, self.stderr
        return self.reports[0]

    @property
    def findings(self):
        """Fails without a report, so that a crash cannot pass for a clean run."""
        assert self.reports, f"there is no report; the status is {self.status}\n{self.stderr}"
        return [finding for report in self.reports for finding in report["findings"]]

    @property
    def alarms(self):
        return [f for f in self.findings if f["severity"] in ("error", "warning")]


def emulated(command, environment):
    """A cross-built program runs in the emulator, which takes LD_PRELOAD out of the environment."""
    if EMULATOR and Path(command[0]).is_relative_to(BUILD / "tests"):
        return [*EMULATOR, "-E", f"LD_PRELOAD={environment.pop('LD_PRELOAD', '')}", *command]
    return command


def run(*command, cwd=None, timeout=120, **environment):
    """Runs a command as it is. LD_LIBRARY_PATH is put in front of the present one."""
    if "LD_LIBRARY_PATH" in environment and "LD_LIBRARY_PATH" in os.environ:
        environment["LD_LIBRARY_PATH"] += ":" + os.environ["LD_LIBRARY_PATH"]
    command = emulated(command, environment)
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr, [])


def check(*command, options="", library=LIBRARY, **environment):
    """Runs a command under spacesan, and reads the JSON report of each of its processes."""
    with tempfile.TemporaryDirectory() as folder:
        environment["LD_PRELOAD"] = (
            f"{RUNTIME} {library} {environment.get('LD_PRELOAD', '')}".strip()
        )
        result = run(*command, SPACESAN_OPTIONS=f"json={folder}/%p.json:{options}", **environment)
        result.reports = [read_report(path) for path in sorted(Path(folder).glob("*.json"))]
    return result


def spacesan(*arguments, **environment):
    """Runs the command, with the stand-in for CUDA."""
    return run(COMMAND, *arguments, **CUDA_STANDIN, **environment)


def read_report(path):
    report = json.loads(path.read_text())
    SCHEMA.validate(report)
    return report


def stored(path, *actions, program=WORKLOAD, **environment):
    """Runs the workload, and leaves its report at the path."""
    spacesan("run", "--json", path, program, *actions, **environment)
    return path


def unharmed(*command, options="", **more):
    """Checks a command over the stand-in for CUDA. It has to behave as it does natively."""
    native = run(*command, **CUDA_STANDIN, **more)
    checked = check(*command, options=options, **CUDA_STANDIN, **more)
    assert (checked.status, checked.stdout) == (native.status, native.stdout), checked.stderr
    return checked


def compile_workload(folder, *flags, preamble=""):
    (folder / "workload.c").write_text(
        preamble + (SOURCE / "tests/programs/workload.c").read_text()
    )
    flags += ("-g", "-w", "-D_GNU_SOURCE", "-I", SOURCE, "-I", os.environ["SPACESAN_CUDA_INCLUDE"])
    runtime = BUILD / "tests/standins/cuda/libcudart_static.a"
    compiled = run("cc", *flags, "workload.c", runtime, "-o", "workload", cwd=folder)
    assert compiled.status == 0, compiled.stderr
    return folder / "workload"


def library_after(sanitizer):
    """What to preload, since a sanitizer's runtime has to come first."""
    runtime = run("cc", f"-print-file-name=lib{sanitizer}.so").stdout.strip()
    return f"{runtime} {LIBRARY}"


def built(path):
    if not path.exists():
        pytest.skip(f"{path.name} was not built")
    return path


def kinds(findings):
    return sorted(finding["kind"] for finding in findings)


def only(findings, kind):
    found = [finding for finding in findings if finding["kind"] == kind]
    assert len(found) == 1, [finding["message"] for finding in findings]
    return found[0]


def lines(finding, file, role="at"):
    """The lines of one file in a stack of the finding."""
    return [f["line"] for f in finding["stacks"][role] if Path(f.get("file", "")).name == file]


def line_of(source, text):
    """The number of the one line of a file in the project that contains the text."""
    rows = (SOURCE / source).read_text().splitlines()
    (number,) = [n for n, row in enumerate(rows, 1) if text in row]
    return number


def hip_6():
    """The environment that puts ROCm 6's runtime under a program, or None if there is none."""
    prefix = os.environ.get("SPACESAN_HIP6")
    if not prefix:
        return None
    # Its search path names the real HSA library, so the stand-in has to be loaded already.
    first = [BUILD / "tests/standins/hsa/libhsa-runtime64.so.1", f"{prefix}/lib/libstdc++.so.6"]
    alias = BUILD / "tests/standins/rocm6/libamdhip64.so.5"
    alias.parent.mkdir(exist_ok=True)
    with contextlib.suppress(FileExistsError):
        alias.symlink_to(f"{prefix}/lib/libamdhip64.so.6")
    return {
        "LD_PRELOAD": " ".join(map(str, first)),
        "LD_LIBRARY_PATH": f"{alias.parent}:{prefix}/lib",
    }


def has_gpu():
    return Path("/dev/nvidiactl").exists()
