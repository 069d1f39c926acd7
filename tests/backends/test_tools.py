"""spacesan as a tool of Kokkos and of NVTX."""

from harness import BUILD, built, only, unharmed

PROGRAMS = BUILD / "tests/backends/programs"


def test_a_programs_own_kokkos_callbacks_still_run():
    result = unharmed(built(PROGRAMS / "kokkos"), "leak", "with-callbacks")
    assert {"diffuse", "copy to temperature", "finalize"} <= set(result.stdout.split("\n"))
    assert only(result.findings, "leak")["label"] == "scratch"


def test_a_views_header_is_longer_for_amd():
    amd = only(unharmed(built(PROGRAMS / "kokkos"), "amd").findings, "leak")
    other = only(unharmed(PROGRAMS / "kokkos", "outlives").findings, "leak")
    assert (amd["bytes"], other["bytes"]) == (800 + 256, 800 + 128)


def test_each_nvtx_domain_has_a_stack_of_its_own():
    findings = unharmed(built(PROGRAMS / "domains")).findings
    assert {f["bytes"]: f.get("range") for f in findings} == {
        100: "solve/halo/pack",
        200: "halo/pack",
        300: "pack",
    }
