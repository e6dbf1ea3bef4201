"""Write the API reference from the docstrings: ``python -m tools.api_reference``."""

import inspect
import pkgutil
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ensemblegaze.folders import BUNDLED
from ensemblegaze.recipes import Recipe

CONTENTS = tomllib.loads(Path(__file__).with_name("api_contents.toml").read_text("utf-8"))
NOTICE = "<!-- `make api` writes this page from the docstrings and tools/api_contents.toml. -->"
INTRODUCTION = """# API

Find your task below, and follow a name to its parameters and results. In Python, `help(eg.verdict)`
shows the same text. These hold throughout:

- `eg` is the package: `import ensemblegaze as eg`.
- `study` is what `eg.load` returns, and `axis` is `"viewers"` or `"stimuli"`.
- `stimulus` and `viewer` are ids, which are always text.
- `recipe` is `"robust"` (the default), `"paper"` or an `eg.Recipe`.
- `permutations` is the number of a test's random relabellings. The same `seed` gives the same
  result.
- Results keep their ids, show themselves in a notebook, and record their `settings`, the whole
  recipe among them. A table keeps them in `attrs`.
- Bad input raises `eg.GazeError`, a `ValueError`.
- A name without a dot, such as `Verdict`, is the class of a function's result."""
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
PROSE = ("Notes", "References")
HEADINGS = ("Parameters", "Attributes", "Returns", "Yields", "Raises", *PROSE, "Examples")
WIDTH = 88  # of a signature, which then needs no scrolling on GitHub


def pages() -> dict[Path, str]:
    """The text of the index and of each task's page."""
    things = documented()
    places = {
        name: f"api-{task}.md#{name.replace('.', '').lower()}"
        for task, page in CONTENTS["pages"].items()
        for name in page["names"]
    }
    classes = {t.__name__: places[name] for name, t in things.items() if inspect.isclass(t)}
    index, texts = [INTRODUCTION], {}
    for task, page in CONTENTS["pages"].items():
        rows = [
            f"| [`{name}`]({places[name]}) | {_summary(things[name])} |" for name in page["names"]
        ]
        index += [f"## {page['title']}", "\n".join(["| Name | What it is |", "|---|---|", *rows])]
        entries = [part for name in page["names"] for part in _entry(name, things[name], classes)]
        about = f"{page['about']}\nThe [index](api.md) explains `study`, `axis` and `recipe`."
        texts[f"api-{task}.md"] = [f"# API: {page['title']}", about, *entries]
    return {
        BUNDLED / "docs" / file: "\n\n".join([NOTICE, *parts]) + "\n"
        for file, parts in {"api.md": index, **texts}.items()
    }


def documented() -> dict[str, Any]:
    """The functions and classes of the contents, by name."""
    names = [name for page in CONTENTS["pages"].values() for name in page["names"]]
    public = {name: find(name) for name in names if "." in name}
    results = {kind.__name__: kind for thing in public.values() for kind in result_classes(thing)}
    return {name: public[name] if "." in name else results[name] for name in names}


def find(name: str) -> Any:
    """What a dotted name stands for. `eg.hmm.cluster` is an attribute, whatever files there are."""
    module = "ensemblegaze:" + name.removeprefix("eg.") if name.startswith("eg.") else name
    return pkgutil.resolve_name(module)


def result_classes(function: Any) -> list[type]:
    """The package's own class of a function's result, and then those that it builds on."""
    result = getattr(function, "__annotations__", {}).get("return")
    kinds = getattr(result, "__mro__", ())
    return [kind for kind in kinds if kind.__module__.startswith("ensemblegaze.")]


def _summary(thing: Any) -> str:
    return _one_line(_docstring(thing).partition("\n\n")[0]).replace("|", r"\|")


def _entry(name: str, thing: Any, links: Mapping[str, str]) -> Iterator[str]:
    text, *parts = SECTION.split(_docstring(thing))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    if properties := _properties(thing):
        sections["Attributes"] = f"{sections.get('Attributes', '').rstrip()}\n{properties}"
    for kind in result_classes(thing)[:1]:
        sections.setdefault("Returns", kind.__name__)
    yield f"## `{name}`"
    if not inspect.isclass(thing) or "Parameters" in sections:
        yield f"```py\n{_signature(name, thing)}\n```"
    yield _markdown(text)
    for base in getattr(thing, "__bases__", ()):
        if base.__name__ in links:
            yield f"It also has the attributes of {_term(base.__name__, links)}."
    for heading in sorted(sections, key=HEADINGS.index):
        body = sections[heading].strip()
        yield f"**{heading}**"
        if heading == "Examples":
            yield f"```pycon\n{body}\n```"
        else:
            yield _markdown(body) if heading in PROSE else "\n".join(_definitions(body, links))


def _docstring(thing: Any) -> str:
    return inspect.cleandoc(thing.__doc__ or "")


def _properties(thing: Any) -> str:
    """Those of a class that have a docstring, in the form of its Attributes section."""
    return "\n".join(
        f"{name}\n    {_one_line(member.__doc__)}"
        for name, member in vars(thing).items()
        if isinstance(member, property | cached_property) and member.__doc__
        if not (name.startswith("_") or name in CONTENTS["plumbing"])
    )


def _signature(name: str, thing: Any) -> str:
    """The call with its defaults. The types, which users seldom need, are left to `help`."""
    parameters = dict(inspect.signature(thing).parameters)
    if parameters.pop("self", None):
        name = thing.__qualname__.lower()
    bare = [p.replace(annotation=p.empty, default=_brief(p.default)) for p in parameters.values()]
    call = f"{name}{inspect.Signature(bare)}".replace("'", '"').replace("Ellipsis", "...")
    return textwrap.fill(call, WIDTH, subsequent_indent="    ")


def _brief(default: Any) -> Any:
    if isinstance(default, Recipe):
        return default.name
    return default if len(repr(default)) < WIDTH else ...


def _definitions(body: str, links: Mapping[str, str]) -> Iterator[str]:
    """A list item for each of NumPy's names above an indented description."""
    for item in re.split(r"\n(?=\S)", body):
        names, _, description = item.partition("\n")
        if names not in CONTENTS["plumbing"]:
            terms = ", ".join(_term(name.strip(), links) for name in names.split(","))
            yield f"- {terms}: {_one_line(description)}" if description else f"- {terms}"


def _term(name: str, links: Mapping[str, str]) -> str:
    return f"[`{name}`]({links[name]})" if name in links else f"`{name}`"


def _one_line(text: str) -> str:
    return " ".join(_markdown(text).split())


def _markdown(text: str) -> str:
    return re.sub(r"`docs/([\w-]+\.md)`", r"[\1](\1)", text.strip().replace("``", "`"))


def main() -> None:
    for path, text in pages().items():
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
