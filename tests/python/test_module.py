"""The Python module over spacesan.h."""

import ctypes
import re
import runpy
import sys

from harness import BUILD, CUDA_STANDIN, SOURCE, check, kinds, run

MODULE = {"PYTHONPATH": SOURCE / "python"}
TOUR = """
import spacesan as s
start = s.checkpoint()
with s.region("tour"):
    block = s.allocate(s.Space.DEVICE, "é", 1 << 12)
host = s.reallocate(s.allocate(s.Space.PINNED, "host", 8), 16)
print(s.is_active(), s.label(host, "staging"), s.deep_copy(block, host, 16), s.deallocate(host))
record = s.find_record(block + 5)
print(record and (record.address == block, record.size, record.label, record.space, record.device))
print(s.space_allows(s.Space.DEVICE, s.Relation.ACCESS, s.Space.PINNED))
with s.expect("host-accessed-device"):
    print(s.verify_access(s.Space.HOST, block))
s.pool_create(block, 1 << 12, "arena", red_zone=16)
s.pool_allocate(block + 256, 100, "part\\n")
print(s.pool_free(block + 256), s.pool_free(block + 256))
s.pool_destroy(block)
print(s.leaks_since(start), s.count(), s.count("leak"))
print([(f.kind, f.label) for f in s.findings()], str(s.findings()[:1]).count(chr(10)))
"""


def test_the_signatures_are_those_of_the_header():
    def ctype(declaration):
        if "*" in declaration:
            return ctypes.c_char_p if "char" in declaration else ctypes.c_void_p
        return getattr(ctypes, "c_" + declaration.split()[0])

    header = (SOURCE / "backends/api/spacesan.h").read_text()
    rows = re.findall(r"^SPACESAN_FUNCTION\((.*?), spacesan_(\w+), \((.*?)\)", header, re.M)
    declared = {
        name: [ctype(part) for part in [result, *parameters.split(",")] if part != "void"]
        for result, name, parameters in rows
    }
    assert runpy.run_path(SOURCE / "python/spacesan/_library.py")["SIGNATURES"] == declared


def test_a_tour_under_spacesan():
    result = check(sys.executable, "-c", TOUR, **MODULE, **CUDA_STANDIN)
    assert result.stdout.splitlines() == [
        "True True True True",
        "(True, 4096, 'é', <Space.DEVICE: 3>, 0)",
        "True",
        "True",
        "True False",
        "1 2 1",
        "[('double-free', 'part\\n'), ('leak', 'é')] 0",
    ], result.stderr
    assert kinds(result.alarms) == ["double-free", "leak"] and result.alarms[1]["range"] == "tour"


def test_without_spacesan_it_does_nothing():
    result = run(sys.executable, "-c", TOUR, **MODULE)
    assert result.stdout.split() == [*["False"] * 4, "None", *["False"] * 4, *"000", "[]", "0"]


def test_an_unknown_kind_is_refused():
    for line in ("spacesan.count('leek')", "spacesan.expect('leek').__enter__()"):
        result = check(sys.executable, "-c", f"import spacesan; {line}", **MODULE)
        assert result.status == 1 and "kind" in result.stderr.splitlines()[-1]


def test_tensors_leave_the_checkpoint_as_it_is():
    program = f"""
import ctypes, spacesan
torch = ctypes.CDLL("{BUILD}/tests/standins/torch/libc10_cuda.so", ctypes.RTLD_GLOBAL)
marks = [spacesan.checkpoint()]
for size in (100, 100):
    torch.torch_empty(ctypes.c_size_t(size))
    marks.append(spacesan.checkpoint())
print(marks[0] < marks[1] == marks[2])
"""
    result = check(sys.executable, "-c", program, **MODULE, **CUDA_STANDIN)
    assert result.stdout == "True\n" and result.report["memory"][0]["pools"][0]["allocations"] == 2
