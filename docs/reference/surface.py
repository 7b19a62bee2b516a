"""Lists what the headers declare for users, one declaration a line, with its description.

    python3 surface.py <include folder> [<C++ compiler>]

The compiler only expands the library's own macros, so no dependency has to be installed.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

TOKEN = re.compile(
    r'R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|\d[\w.\']*|\w+|::|->|[<>=!]=|\S',
    re.DOTALL,
)
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
ACCESS = {"public", "protected", "private"}
# These take parentheses, but do not name a function.
SPECIFIERS = {"__attribute__", "alignas", "decltype", "explicit", "noexcept", "requires"}
# What nvcc and the newest dependencies add.
EVERYTHING = ["-D__CUDACC__", "-D__NVCC__", "-DDLPACK_MAJOR_VERSION=1"]
# Their members only explain mistakes.
MISTAKEN_BASES = {"mistaken_members_t"}
# A result is declared by this alias only so that errors quote it.
ADVISING_RESULT = "call_item_for_a_number"
ATTRIBUTE = re.compile(
    r"(?:\[\[\w+\]\]|__attribute__\(\(\w+\)\)|\b(?:__host__|__device__|__\w*inline__|inline)\b) *"
)
# The last parameter of a member that only the library calls.
KEY = re.compile(r", detail::access ?(?:key ?)?\)")


Scope = tuple[str, ...]


class Place(NamedTuple):
    header: Path
    line: int


class Token(str):
    """A word of the preprocessor's output. One from a macro has the place of the macro's use."""

    place: Place
    follows_space: bool


class Declaration(NamedTuple):
    scope: Scope
    name: str
    text: str  # the signature: no initialisers, base classes or definition of an alias
    origin: str  # those base classes, or that definition
    place: Place  # where it starts
    is_bare: bool  # a class without its body


def spelled(tokens: list[Token]) -> str:
    return "".join(" " * token.follows_space + token for token in tokens).strip()


def public_headers(include: Path) -> list[Path]:
    """Those that a user includes. Only gpuarray.hpp and gpuarray::compiled take definitions.hpp."""
    return sorted(set(include.glob("gpuarray/*.hpp")) - {include / "gpuarray/definitions.hpp"})


def joined_headers(include: Path) -> str:
    """Every header once, after those that it includes, without other libraries' headers."""
    seen: set[Path] = set()

    def expand(header: Path) -> str:
        # An .ipp file only defines what a header has declared.
        if header in seen or not header.exists() or header.suffix == ".ipp":
            return ""
        seen.add(header)
        text = header.read_text(encoding="utf-8")
        needed = re.findall(r"^#include <(gpuarray/.*)>", text, re.MULTILINE)
        own = re.sub(r"^#(include|pragma).*", "", text, flags=re.MULTILINE)
        return (
            "".join(expand(include / name) for name in needed)
            + f'#line 1 "{header.as_posix()}"\n{own}'
        )

    return "".join(expand(header) for header in public_headers(include))


def group_end(tokens: list[Token], start: int) -> int:
    """The index after the bracket that closes the one at `start`."""
    opener, at = tokens[start], start + 1
    while tokens[at] != CLOSERS[opener]:
        nests = tokens[at] in CLOSERS and (tokens[at] != "<" or opener == "<")
        at = group_end(tokens, at) if nests else at + 1
    return at + 1


def declared_name(tokens: list[Token]) -> str:
    """The name in one declaration, which is given without its body."""
    name, at = "", 0
    while at < len(tokens):
        token = tokens[at]
        if token == "operator":
            end = [*tokens, "("].index("(", at + 2)  # a using-declaration has no parameters
            return "operator " + "".join(tokens[at + 1 : end])
        if token in ("=", ":") or (token == "(" and tokens[at - 1] not in SPECIFIERS):
            break
        if token not in SPECIFIERS and token != "final" and token.isidentifier():
            name = token
        at = group_end(tokens, at) if token in CLOSERS else at + 1
    return name


def signature(head: list[Token]) -> list[Token]:
    """What a caller has to read of a declaration."""
    if head[0] in ("using", "concept") and "=" in head:
        return list(takewhile(lambda token: token != "=", head))
    if ADVISING_RESULT in head:
        return list(takewhile(lambda token: token != "->", head))
    at = 0
    while at < len(head) and head[at] != ":":
        at = group_end(head, at) if head[at] in ("(", "[", "{") else at + 1
    return head[:at]


def heads(tokens: list[Token]) -> Iterator[tuple[list[Token], list[Token], list[Token] | None]]:
    """Cuts a scope into declarations: the template header, the head, and what is in braces."""
    start = head = at = 0
    while at < len(tokens):
        token = tokens[at]
        if token == "template" and at == head:
            head = at = group_end(tokens, at + 1)
        elif token == ";" or (token == ":" and tokens[head] in ACCESS):
            yield tokens[start:head], tokens[head:at], None
            start = head = at = at + 1
        elif tokens[at : at + 2] == ["requires", "("]:
            at = group_end(tokens, at + 1)
            at = group_end(tokens, at) if tokens[at] == "{" else at
        elif token == "{":
            end = group_end(tokens, at)
            if tokens[end : end + 1] not in ([","], ["{"], [">"]):  # an initialiser, not a body
                yield tokens[start:head], tokens[head:at], tokens[at + 1 : end - 1]
                start = head = end
            at = end
        else:
            at = group_end(tokens, at) if token in ("(", "[") else at + 1


class Scanner:
    def __init__(self) -> None:
        # Public classes inherit members from some of these: their keyword and their body.
        self.detail_classes: dict[str, tuple[str, list[Token]]] = {}

    def scan(self, tokens: list[Token], scope: Scope, public: bool = True) -> Iterator[Declaration]:
        for template, head, body in heads(tokens):
            if not head or head[0] == "static_assert":
                continue
            if head[0] in ACCESS:
                public = head[0] == "public"
            elif head[:2] == ["inline", "namespace"]:
                yield from self.scan(body or [], scope)
            elif head[0] == "namespace":
                yield from self.scan(body or [], (*scope, *"".join(head[1:]).split("::")))
            elif any(part.endswith("detail") for part in scope):
                if head[0] in ("class", "struct") and body:
                    self.detail_classes[head[1]] = head[0], body
            elif head[0] == "using" and "=" not in head and head[-1] == head[-3]:
                continue  # inherited constructors
            elif "Advice" in template or head[:2] == ["using", "namespace"]:
                continue  # these only explain mistakes
            elif public and head[:2] not in (["friend", "class"], ["friend", "struct"]):
                name = declared_name(head)
                shown = signature(head)
                is_class = head[0] in ("class", "struct")
                has_origin = is_class or head[0] == "using"
                yield Declaration(
                    scope,
                    name,
                    spelled(template + shown),
                    spelled(head[len(shown) :]) if has_origin else "",
                    (template + head)[0].place,
                    is_class and body is None,
                )
                yield from self.members(head, body or [], (*scope, name))

    def members(self, head: list[Token], body: list[Token], scope: Scope) -> Iterator[Declaration]:
        if head[0] == "enum":
            for before, token in zip([",", *body], body, strict=False):
                if before == ",":
                    yield Declaration(scope, token, token, "", token.place, False)
        elif head[0] in ("class", "struct"):
            own = list(self.scan(body, scope, head[0] == "struct"))
            base = re.search(r" : (?:public )?detail :: (?:sealed :: )?(\w+)", " ".join(head))
            if base and base[1] not in MISTAKEN_BASES:
                keyword, inherited = self.detail_classes[base[1]]
                own += self.scan(inherited, scope, keyword == "struct")
            yield from (each for each in own if not base or each.name != base[1])


def tokens_of(preprocessed: str) -> Iterator[Token]:
    _, *parts = re.split(r'^# (\d+) "(.*)".*\n', preprocessed, flags=re.MULTILINE)
    for first_line, name, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        header, line, counted = Path(name), int(first_line), 0
        code = re.sub(r"^ *#pragma.*", "", text, flags=re.MULTILINE)
        for match in TOKEN.finditer(code):
            line += code.count("\n", counted, match.start())
            counted = match.start()
            token = Token(match[0])
            token.place = Place(header, line)
            token.follows_space = match.start() == 0 or code[match.start() - 1].isspace()
            yield token


def declarations(include: Path, compiler: str) -> list[Declaration]:
    source = joined_headers(include)
    found: list[Declaration] = []
    for definitions in ([], EVERYTHING):
        command = [compiler, "-std=c++20", "-E", "-w", "-x", "c++", *definitions, "-"]
        text = subprocess.check_output(command, input=source, encoding="utf-8")
        found += Scanner().scan(list(tokens_of(text)), ())
    # The two differ in their attributes.
    distinct = {(each.place, each.name, ATTRIBUTE.sub("", each.text)): each for each in found}
    return [
        each._replace(text=text) for (_, _, text), each in distinct.items() if is_for_users(each)
    ]


def is_for_users(each: Declaration) -> bool:
    """Not a name of the system's, a forward declaration, or a member that needs the key."""
    is_private = "detail" in each.name or KEY.search(each.text)
    return each.scope[:1] == ("gpuarray",) and not is_private and not each.is_bare


@cache
def lines_of(header: Path) -> list[str]:
    return [line.strip() for line in header.read_text("utf-8").split("\n")]


def description(each: Declaration) -> str:
    """Its `///` comment, from where clang would take it."""
    lines, at = lines_of(each.place.header), each.place.line - 1
    if "///<" in lines[at] and "(" not in each.text:  # clang takes none from behind a function
        return lines[at].partition("///<")[2].strip()
    if lines[at].startswith("GPUARRAY_DETAIL") and lines[at - 1].startswith("template"):
        at -= 1  # a further overload from that macro
    elif each.text == each.name and not lines[at].startswith(each.name):
        return ""  # the comment above is that of its enum
    above = takewhile(lambda line: line.startswith("//"), reversed(lines[:at]))
    return " ".join(reversed([line[3:].strip() for line in above if line.startswith("///")]))


if __name__ == "__main__":
    for each in declarations(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "c++"):
        print("::".join((*each.scope, each.name)), each.text, description(each), sep="\t")
