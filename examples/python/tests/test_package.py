"""What is shipped beside the code, and the docs' listings."""

import inspect
import re
from importlib.resources import files
from pathlib import Path

import pytest

import sdkde

ROOT = Path(__file__).parents[3]


def test_the_version_is_the_librarys() -> None:
    assert f"project(sdkde VERSION {sdkde.__version__} " in (ROOT / "CMakeLists.txt").read_text()


def test_types_are_shipped() -> None:
    assert (files("sdkde") / "py.typed").is_file()
    assert "def categorical(count: int) -> Axis" in (files("sdkde") / "_core.pyi").read_text()


@pytest.mark.parametrize("name", [*sdkde.__all__, "KernelDensity"])
def test_every_public_name_is_documented(name: str) -> None:
    public = getattr(sdkde, name)
    assert public.__doc__
    for member in vars(public):
        if not member.startswith("_") and inspect.isroutine(getattr(public, member)):
            assert getattr(public, member).__doc__, member


def test_every_member_of_the_cpp_density_is_here() -> None:
    header = (ROOT / "include/sdkde/density.hpp").read_text()
    public = header[header.index("class Density {") : header.index(" protected:")]
    members = set(re.findall(r"^  \w[^(=]* (\w+)\(.*\) const", public, re.MULTILINE))
    assert {"pdf", "parts", "contours", "save"} <= members <= set(dir(sdkde.Density))


def test_the_docs_listings_run(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    listings = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert listings
    exec("\n".join(listings), {})
