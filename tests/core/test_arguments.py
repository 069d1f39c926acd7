"""What a kernel is given."""

from harness import BUILD, built, kinds, unharmed

PROGRAMS = BUILD / "tests/core/programs"


def test_an_argument_is_examined_whatever_it_was_before():
    program = built(PROGRAMS / "late_pointer")
    assert kinds(unharmed(program).alarms) == []
    assert kinds(unharmed(program, "host").alarms) == ["device-accessed-host"]
