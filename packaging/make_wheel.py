"""Makes a wheel of an installed tree and the Python module: make_wheel.py TREE VERSION PLATFORM.

meson-python cannot carry other people's libraries, so the self-contained wheel is made here.
It has the same layout as the one that pip builds.
"""

import base64
import hashlib
import sys
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]


def files_of(tree: Path, data: str) -> Iterator[tuple[str, Path]]:
    """Pairs of a name in the wheel and a file."""
    for path in sorted((SOURCE / "python/spacesan").glob("*.*")):
        yield f"spacesan/{path.name}", path
    for path in sorted(tree.rglob("*")):
        name = path.relative_to(tree)
        if name.parts[0] == "bin" and path.is_file():
            yield f"{data}/scripts/{name.name}", path
        elif path.is_file():
            yield f"{data}/data/{name}", path


def metadata_of(version: str, tag: str) -> dict[str, str]:
    fields = {
        "Metadata-Version": "2.1",
        "Name": PROJECT["name"],
        "Version": version,
        "Summary": PROJECT["description"],
        "License": PROJECT["license"]["text"],
        "Requires-Python": PROJECT["requires-python"],
    }
    entry_points = [
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
        for group, entries in PROJECT["entry-points"].items()
    ]
    return {
        "METADATA": "".join(f"{name}: {value}\n" for name, value in fields.items()),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: spacesan\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": "\n".join(entry_points),
    }


def record_of(wheel: zipfile.ZipFile) -> Iterator[str]:
    for name in wheel.namelist():
        contents = wheel.read(name)
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
        yield f"{name},sha256={digest.decode()},{len(contents)}\n"


def make_wheel(tree: Path, version: str, platform: str) -> Path:
    stem, tag = f"spacesan-{version}", f"py3-none-{platform}"
    path, record = tree.parent / f"{stem}-{tag}.whl", f"{stem}.dist-info/RECORD"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
        for name, file in files_of(tree, f"{stem}.data"):
            wheel.write(file, name)
        for name, text in metadata_of(version, tag).items():
            wheel.writestr(f"{stem}.dist-info/{name}", text)
        wheel.writestr(record, "".join(record_of(wheel)) + f"{record},,\n")
    return path


if __name__ == "__main__":
    print(make_wheel(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))
