"""Run with `pytest --spacesan`. The last two tests fail."""

import spacesan


def test_frees_its_buffer() -> None:
    assert spacesan.deallocate(spacesan.allocate(spacesan.Space.DEVICE, "scratch", 1000))


def test_second_free_is_noticed() -> None:
    buffer = spacesan.allocate(spacesan.Space.DEVICE, "scratch", 1000)
    spacesan.deallocate(buffer)
    with spacesan.expect("double-free"):
        spacesan.deallocate(buffer)


def test_frees_twice() -> None:
    buffer = spacesan.allocate(spacesan.Space.DEVICE, "twice", 1000)
    spacesan.deallocate(buffer)
    spacesan.deallocate(buffer)


def test_forgets_its_buffer() -> None:
    assert spacesan.allocate(spacesan.Space.DEVICE, "forgotten", 1000)
