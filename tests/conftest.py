"""Leaves out the tests that need the CUDA stand-in where that could not be built."""

from harness import BUILD

if not (BUILD / "tests/standins/cuda").exists():
    needing = """accesses allocators command gates hosts jobs names outputs page process
        reachability reports signals sites stacks trees""".split()
    collect_ignore = [f"test_{name}.py" for name in needing]
