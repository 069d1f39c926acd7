"""Which blocks are held and which are lost, wherever the program keeps their addresses."""

import pytest
from harness import BUILD, CUDA_STANDIN, GOMP_STANDIN, built, check, kinds, library_after

PROGRAMS = BUILD / "tests/core/programs"

# Each way of holding a block, and how many blocks the program loses beside it.
IN_OBJECTS = {
    "small-object": 3,
    "medium-object": 3,
    "large-object": 3,
    "mapped-object": 3,
    "aligned-object": 3,
    "other-arena": 3,
    "deep": 1,
    "many": 1,
    "read-only-object": 1,
    "read-only-mapping": 1,
    "guarded-object": 1,
    "guarded-mapping": 1,
    "exit-handler": 1,
    "hsearch": 1,
    "beside-libc": 3,
    "global-vector": 1,
}
IN_THREADS = {
    "thread-stack": 2,
    "thread-register": 2,
    "thread-local": 2,
    "late-thread-local": 2,
    "thread-key": 2,
    "own-thread-local": 1,
    "own-key": 1,
    "exit": 1,
    "exit-in-thread": 1,
}
OTHERS = {
    "after-sbrk": 1,
    "own-pool": 1,
    "pinned-table": 1,
    "registered-member": 1,
    "dangling-small": 2,
    "dangling-large": 2,
    "ended-thread": 2,
    "untraceable": 2,
    "context": 2,
    "reset": 1,
    "terminated": 1,
}
WORKERS = GOMP_STANDIN | {"OMP_WAIT_POLICY": "passive"}
BY_WORKERS = {
    "lost-in-region": "leak",
    "lost-in-task": "leak",
    "threadprivate": "held-at-exit",
    "busy-worker": "held-at-exit",
}
LOST = IN_OBJECTS | IN_THREADS | OTHERS


def judged(way, **more):
    """Checks that just the lost blocks are leaks, and returns the note on the one that is held."""
    result = check(
        PROGRAMS / "holders", way, PROGRAMS / "libthread_local_slot.so", **CUDA_STANDIN, **more
    )
    assert result.status == (-15 if way == "terminated" else 0), result.stderr
    assert {alarm["kind"] for alarm in result.alarms} == {"leak"}, result.stderr
    assert sum(leak["bytes"] for leak in result.alarms) == 77 * LOST[way], result.stderr
    assert result.report["complete"], result.stderr
    (note,) = [f for f in result.findings if f["kind"] == "held-at-exit" and f["bytes"] == 1000]
    return note


@pytest.mark.parametrize("way", IN_OBJECTS)
def test_a_global_holds_a_block_through_any_object(way):
    assert judged(way)["reason"] == "global"


@pytest.mark.parametrize("way", IN_THREADS)
def test_a_live_thread_holds_a_block(way):
    assert judged(way)["reason"] == "thread"


@pytest.mark.parametrize("way", OTHERS)
def test_only_what_is_lost_is_a_leak(way):
    assert judged(way)["severity"] == "note"


@pytest.mark.parametrize("malloc", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
@pytest.mark.parametrize("way", IN_OBJECTS | IN_THREADS)
def test_the_verdict_is_the_same_under_another_malloc(malloc, way):
    assert judged(way, LD_PRELOAD=malloc)["severity"] == "note"


@pytest.mark.parametrize("way", ["small-object", "mapped-object", "thread-key"])
def test_the_verdict_is_the_same_under_asan(way):
    note = judged(way, library=library_after("asan"), LSAN_OPTIONS="detect_leaks=0")
    assert note["severity"] == "note"


def test_a_search_that_cannot_finish_accuses_nobody_and_leaves_a_gap():
    result = check(PROGRAMS / "holders", "unlisted-threads", **CUDA_STANDIN)
    assert [(f["kind"], f["reason"]) for f in result.findings] == [("held-at-exit", "unchecked")]
    assert not result.report["complete"]


@pytest.mark.parametrize(
    "compiler, way, kind",
    [
        *[
            (compiler, way, kind)
            for compiler in ["gcc", "clang"]
            for way, kind in BY_WORKERS.items()
        ],
        ("clang", "lost-after-nowait", "leak"),
    ],
)
def test_an_openmp_worker_holds_only_what_it_still_uses(compiler, way, kind):
    program = built(PROGRAMS / f"workers-{compiler}")
    result = check(program, way, **WORKERS)
    assert (result.status, kinds(result.findings)) == (0, [kind]), result.stderr
    freed = check(program, way, "fixed", **WORKERS)
    assert (freed.status, freed.findings) == (0, []), freed.stderr
