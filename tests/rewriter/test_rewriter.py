"""The rewriter by itself: what it finds in PTX and in images, and whether ptxas takes its text."""

import os
import re
from pathlib import Path

import pytest
from harness import BUILD, COMMAND, CUDA_STANDIN, SOURCE, built, check, run

FOLDER = BUILD / "tests/rewriter"
CORPUS = (SOURCE / "tests/rewriter/corpus.cu").read_text()
KERNELS = re.findall(r"^KERNEL (?:__\w+\(.*?\)\s+)?(\w+)\(", CORPUS, re.M)
INSTRUCTION_BYTES, YIELD, LOAD_SHARED = 16, 0x946, 0x984
MUST_BE_WRITTEN = 1 << 10
HEAD = ".version 8.0\n.target sm_90\n.address_size 64\n"
OPENING = """.visible .entry k(.param .u64 a, .param .u64 b, .param .align 8 .b8 s[16]) {
    .reg .b64 %d<9>; .reg .b32 %r<9>; .reg .pred %p;
    ld.param.u64 %d1, [a]; ld.param.u64 %d2, [b]; mov.u32 %r1, %tid.x;
"""


def rewrite(kernel, *images, checks="bir"):
    return run(built(FOLDER / "rewrite"), checks, kernel, *images)


def facts(result, what):
    return re.findall(rf"^// {what} (.*)$", result.stdout.split(".version")[0], re.M)


def assemble(text, folder, *flags):
    ptxas = Path(os.environ["SPACESAN_CUDA_HOME"]) / "bin/ptxas"
    (folder / "checked.ptx").write_text(text)
    done = run(ptxas, "-arch=sm_90", *flags, folder / "checked.ptx", "-o", folder / "checked.cubin")
    assert (done.status, done.stderr) == (0, "")


def rewrite_body(folder, body, before=""):
    (folder / "k.ptx").write_text(f"{HEAD}{before}\n{OPENING}{body}\nret;\n}}\n")
    return rewrite("k", folder / "k.ptx")


@pytest.mark.parametrize(
    "body, origins, has_others",
    [
        ("mad.wide.u32 %d3, %r1, 4, %d1; st.u32 [%d3], 1;", ["0+0 writes writes-first"], False),
        ("ld.param.u64 %d3, [s+8]; ld.u32 %r2, [%d3+4];", ["2+8 reads"], False),
        ("atom.add.u32 %r2, [%d2], 1;", ["1+0 reads writes updates"], False),
        # Of two words, the one that is converted is the pointer.
        ("cvta.to.global.u64 %d3, %d2; add.u64 %d4, %d1, %d3; st.global.u8 [%d4], 1;",
         ["1+0 writes"], False),
        ("ld.u64 %d3, [%d1]; st.u32 [%d3], 1;", ["0+0 reads"], True),
        ("st.u32 [%d1], 1; st.u64 [%d2], %d1;", ["0+0 writes escapes", "1+0 writes"], False),
        ("setp.eq.u32 %p, %r1, 0; selp.b64 %d3, %d1, %d2, %p; st.u32 [%d3], 1;",
         ["0+0 escapes", "1+0 escapes"], True),
        # The distance between two origins may lead to either.
        ("ld.u32 %r2, [%d1]; ld.u32 %r2, [%d2]; sub.u64 %d3, %d2, %d1; add.u64 %d4, %d1, %d3;"
         "st.u32 [%d4], 1;", ["0+0 reads escapes", "1+0 reads escapes"], True),
        # An inner scope has registers of its own.
        ("{ .reg .b64 %d1; mov.u64 %d1, %d2; st.u32 [%d1], 1; } /* st.u32 [%d1], 1; */",
         ["1+0 writes"], False),
    ],
)  # fmt: skip
def test_addresses_are_traced_to_their_origins(tmp_path, body, origins, has_others):
    result = rewrite_body(tmp_path, body)
    assert facts(result, "origin") == ["all-shared", *origins]
    assert ("// other-addresses" in result.stdout) == has_others
    assemble(result.stdout, tmp_path)


def test_neighbours_share_a_check_and_a_sure_access_has_none(tmp_path):
    loads = "".join(f"ld.global.u32 %r2, [%d1+{4 * i}];" for i in range(8))
    result = rewrite_body(tmp_path, f".shared .b32 own[4]; {loads} st.shared.u32 [own+12], %r2;")
    kernel = result.stdout.split(".entry")[1]
    assert len(facts(result, "site")) == 9 and kernel.count("$judge") == 1


@pytest.mark.parametrize(
    "before, body, obstacle",
    [
        (".func f() { ret; }", "mov.u64 %d3, f;", "function-pointer"),
        (".extern .func f();", "call f;", "foreign-symbol"),
        (".global .texref t;", "mov.u64 %d3, t;", "construct"),
        ("", "setmaxnreg.inc.sync.aligned.u32 232;", "construct"),
        ("", "mov.u32 %r2, %total_smem_size;", "construct"),
        ("", "{ st.u32 [%d1], 1;", "unreadable"),
        ("", "@%nothing ret;", "unreadable"),
    ],
)
def test_what_cannot_be_rewritten_is_named(tmp_path, before, body, obstacle):
    result = rewrite_body(tmp_path, body, before)
    assert (result.status, facts(result, "obstacle")) == (3, [obstacle])


def test_a_huge_kernel_is_checked_only_if_it_is_named(tmp_path):
    store = "st.global.u32 [%d1], %r1;"
    assert rewrite_body(tmp_path, store * 4096).status == 0
    assert facts(rewrite_body(tmp_path, store * 4097), "obstacle") == ["too-large"]
    assert len(facts(rewrite("k", tmp_path / "k.ptx", checks="bl"), "site")) == 4097


@pytest.mark.parametrize("space, is_guarded", [("shared", False), ("global", True)])
def test_a_bad_tile_is_redirected_if_it_surely_fits_elsewhere(tmp_path, space, is_guarded):
    load = f"wmma.load.a.sync.aligned.row.m8n8k4.{space}.f64"
    result = rewrite_body(tmp_path, f"{load} {{%d3}}, [%d1], %r1; st.global.u64 [%d2], %d3;")
    (line,) = [line for line in result.stdout.splitlines() if load in line]
    assert (
        line.startswith("@") == is_guarded and result.stdout.split(".entry")[1].count("$judge") == 2
    )
    assemble(result.stdout, tmp_path)


def test_what_was_assembled_without_fusion_names_its_rounding(tmp_path):
    body = "add.sat.f32 %r2, %r1, %r1; mul.bf16x2 %r2, %r2, %r1; sub.rz.f32 %r2, %r2, %r1;"
    text = f"{HEAD.replace('sm_90', 'sm_90, debug')}{OPENING}{body} st.u32 [%d1], %r2; ret; }}"
    (tmp_path / "k.ptx").write_text(text)
    checked = rewrite("k", tmp_path / "k.ptx").stdout
    assert all(name in checked for name in ("add.rn.sat.f32", "mul.rn.bf16x2", "sub.rz.f32"))
    assemble(checked, tmp_path)


def test_unknown_accesses_are_left_alone_and_counted(tmp_path):
    copy = "cp.async.bulk.global.shared::cta.bulk_group"
    result = rewrite_body(tmp_path, f"{copy} [%d1], [%r1], 16;")
    assert facts(result, "obstacle") == ["some-accesses"] and copy in result.stdout


@pytest.mark.parametrize(
    "file, is_checked",
    [("/app/main.cu", True), ("/cuda/cub/block.cuh", False), ("/cuda/cooperative_groups.h", False)],
)
def test_libraries_may_read_unwritten_shared_memory(tmp_path, file, is_checked):
    body = ".shared .b32 own[4];\n.loc 1 1 1\nld.shared.u32 %r2, [own]; st.global.u32 [%d1], %r2;"
    kernel = rewrite_body(tmp_path, body, f'.file 1 "{file}"').stdout.split(".entry")[1]
    manner = int(re.search(r"call \$shadow_access, \(\S+, (\d+),", kernel)[1])
    assert bool(manner & MUST_BE_WRITTEN) == is_checked


@pytest.mark.parametrize("checks", ["b", "bir"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_the_assembler_accepts_the_corpus(tmp_path, kernel, checks):
    result = rewrite(kernel, built(FOLDER / "corpus.ptx"), checks=checks)
    assert result.status == 0 and facts(result, "site")
    is_unmodelled = checks == "bir" and kernel in ("waits_at_a_barrier", "reads_its_neighbour")
    assert ("synchronisation" in facts(result, "obstacle")) == is_unmodelled
    assemble(result.stdout, tmp_path)


def opcodes_of_the_checks(folder, change=("", "")):
    """The machine code of each function of runtime.ptx, as the assembler makes it."""
    assemble(rewrite("stages_rows", built(FOLDER / "corpus.ptx")).stdout.replace(*change), folder)
    listing = run("readelf", "-SsW", folder / "checked.cubin").stdout
    text = int(re.search(r"\.text\.stages_rows +PROGBITS +\w+ (\w+)", listing)[1], 16)
    code = (folder / "checked.cubin").read_bytes()[text:]
    return {
        name: [
            int.from_bytes(code[at : at + 2], "little") & 0xFFF
            for at in range(int(start, 16), int(start, 16) + int(size), INSTRUCTION_BYTES)
        ]
        for start, size, name in re.findall(r"(\w{16}) +(\d+) FUNC .*\$\$(\w+)$", listing, re.M)
    }


def test_checks_keep_a_warp_together(tmp_path):
    functions = opcodes_of_the_checks(tmp_path)
    assert {"shadow_access", "check_poison", "judge", "claim_number", "log"} <= functions.keys()
    assert [name for name, opcodes in functions.items() if YIELD in opcodes] == []
    # A volatile load in the same place shows that a YIELD would be seen.
    functions = opcodes_of_the_checks(
        tmp_path, ("ld.global.u32 x, [seen]", "ld.volatile.u32 x, [seen]")
    )
    assert YIELD in functions["claim_number"]


@pytest.mark.parametrize("checks", ["b", "bir"])
def test_the_checks_fit_into_the_registers_of_a_small_kernel(tmp_path, checks):
    """Only 32 registers let a multiprocessor fill up. Spills can double such a kernel's time."""
    body = "mad.wide.u32 %d3, %r1, 4, %d1; mad.wide.u32 %d4, %r1, 4, %d2;"
    rewrite_body(tmp_path, f"{body} ld.global.u32 %r2, [%d3]; st.global.u32 [%d4], %r2;")
    checked = rewrite("k", tmp_path / "k.ptx", checks=checks).stdout
    assemble(checked, tmp_path, "--maxrregcount=32", "--warn-on-spills")


def test_the_assembler_keeps_the_looks_before_and_after_a_cell_is_stored(tmp_path):
    assert opcodes_of_the_checks(tmp_path)["shadow_access"].count(LOAD_SHARED) >= 3


def line_of(text):
    return CORPUS[: CORPUS.index(text)].count("\n") + 1


@pytest.mark.parametrize("image", ["corpus.ptx", "corpus.cubin", "packed.fatbin", "lz4.fatbin"])
def test_each_image_gives_the_inlined_lines(image):
    read, write = facts(rewrite("inlines", built(FOLDER / image)), "site")
    call = f"inlines:{line_of('doubled(in,')}"
    assert re.fullmatch(rf"reads \S*doubled\S*:{line_of('items[index]')} {call}", read)
    assert write == f"writes {call}"


@pytest.mark.parametrize(
    "image, obstacle", [("bare.cubin", "no-ptx"), ("other.fatbin", "other-ptx")]
)
def test_ptx_is_taken_only_if_it_is_what_runs(image, obstacle):
    assert facts(rewrite("inlines", built(FOLDER / image)), "obstacle") == [obstacle]


@pytest.mark.parametrize("image", ["corpus.cubin", "packed.fatbin", "lz4.fatbin"])
def test_damaged_images_give_an_obstacle(tmp_path, image):
    whole = built(FOLDER / image).read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:24] + bytes(len(whole) - 24)):
        (tmp_path / "image").write_bytes(damaged)
        assert rewrite("inlines", tmp_path / "image").status == 3


INSIDE = BUILD / "tests/scenarios/inside"


def test_kernels_are_picked_by_name():
    def totals(pattern):
        options = f"mode=deep:kernels={pattern}"
        result = check(
            built(INSIDE), "cooperative_launch_overruns", options=options, **CUDA_STANDIN
        )
        reasons = [row["reason"] for row in result.report.get("unchecked_kernels", [])]
        return result.report["totals"]["launches_checked"], reasons, "kernels=" in result.stderr

    assert totals("other|count_*") == (1, [], False)
    assert totals("other") == (0, ["not-chosen"], True)


def test_an_overrun_whose_line_is_lost_is_no_pass():
    scenario = "shifted_pointer_shares_a_line_with_another"
    result = check(built(INSIDE), scenario, options="mode=deep", **CUDA_STANDIN)
    assert not result.report["complete"] and "through one pointer" in result.stderr


def test_the_report_says_that_unwritten_memory_needs_poison():
    def says_so(options):
        program = [built(INSIDE), "atomic_adds_to_unwritten_memory", "fixed"]
        return "without poison=1" in check(*program, options=options, **CUDA_STANDIN).stderr

    assert says_so("kernel_init=1") and says_so("mode=deep:poison=0") and not says_so("mode=deep")


def test_doctor_says_whether_deep_mode_can_look_inside():
    said = run(COMMAND, "doctor", built(INSIDE), **CUDA_STANDIN).stdout
    assert "mode=deep can look inside the kernels of 1 source file" in said and "cannot" not in said
