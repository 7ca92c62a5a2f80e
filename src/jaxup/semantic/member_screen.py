"""Finding, in the text, the members that may be at fault and whose object may have a known class."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from jaxup import catalog
from jaxup.catalog.classes import INDEXED
from jaxup.catalog.members import DISTINCTIVE, History, histories, history
from jaxup.catalog.parameters import parameters
from jaxup.catalog.reach import Reach, releases_in
from jaxup.semantic import hints

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel

# Listing the members at fault takes longer than looking at every member in this much code.
_BYTES_WITHOUT_A_LIST = 8000
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*?"
_AS_METHOD = r"""(?<!random\.split)(?<!np\.split)(?=\((?!["']))"""
_CLASS_WORD = rb"Array|Tensor|ndarray|[Kk]ey\b|Device|Mesh|Shard|Spec|\bP\b|Struct|Jaxpr|Compiled|Lowered"


class MemberScreen:
    def __init__(self, target: Reach) -> None:
        self._target = target
        self._bytes_seen = 0
        self._patterns: dict[tuple[str, ...], re.Pattern[bytes]] = {}

    def sites(self, module: SemanticModel) -> Iterator[int]:
        """The offsets of the members' names."""
        code, packages = module.code, _packages_in(module)
        if not packages:
            return
        self._bytes_seen += len(code)
        is_listed = self._bytes_seen >= _BYTES_WITHOUT_A_LIST
        pattern = self._pattern(packages) if is_listed else re.compile(rb"\.([A-Za-z]\w*)")
        receivers = None
        for member in pattern.finditer(code):
            receivers = receivers or _Receivers(module)
            name = member[1].decode()
            if receivers.may_be_known(member.start(), name) and (
                is_listed or self._is_suspect(packages, name, code, member.end())
            ):
                yield member.start(1)

    def _is_suspect(self, packages: tuple[str, ...], name: str, code: bytes, end: int) -> bool:
        """What the list would say of one member."""
        rests = (rest for package in packages for _, rest in _suspects(package, self._target, name))
        # Each pattern for arguments asks for a keyword or a flag.
        given = hints.call_text(code, end)
        has_options = b"=" in given or b"True" in given or b"False" in given
        return any(
            (has_options or _ARGUMENTS not in rest) and re.compile(rest.encode()).match(code, end)
            for rest in rests
        )

    def _pattern(self, packages: tuple[str, ...]) -> re.Pattern[bytes]:
        if packages not in self._patterns:
            by_initial: dict[str, set[str]] = {}
            for package in packages:
                for name, rest in _suspects(package, self._target):
                    by_initial.setdefault(name[0], set()).add(rf"{name[1:]}\b{rest}")
            choices = "|".join(f"{first}(?:{'|'.join(sorted(rest))})" for first, rest in by_initial.items())
            self._patterns[packages] = re.compile(rf"\.({choices or '(?!)'})".encode())
        return self._patterns[packages]


def _packages_in(module: SemanticModel) -> tuple[str, ...]:
    """Those whose classes the file may use. Arrays also come under other libraries' and a project's names."""
    head, imported = hints.head(module), module.imported
    named = [name for name in (*(each.name for each in catalog.libraries()), "nnx") if name.encode() in head]
    has_arrays = named or imported.libraries or b"chex" in head or b"jnp" in head
    if has_arrays or any(item.name.endswith(("Array", "Tensor")) for item, _ in imported.project_names):
        return tuple(dict.fromkeys(("jax", *named)))
    return ()


@cache
def _suspects(package: str, target: Reach, name: str = "") -> list[tuple[str, str]]:
    """NNX counts as a package of its own, since Linen's users have other things by its members' names.

    With a name, only the members of that name are looked at.
    """
    library = catalog.owner("flax" if package == "nnx" else package)
    if library is None:
        return []
    releases = releases_in(target, library)
    return [
        (each.name, rest)
        for each in histories(library, lambda cls: (".nnx." in cls) == (package == "nnx"), name)
        if (rest := _when_suspect(each, releases)) is not None
    ]


def _when_suspect(member: History, releases: int) -> str | None:
    """What must hold after the member's name for it to be at fault, as a pattern. None if it never is."""
    if (member.gone | member.too_new | member.warns) & releases:
        return _AS_METHOD if member.written and member.written.is_method else ""
    if len(member.signatures) < 2:
        return None
    if member.method and member.method.distinctive and member.cls != INDEXED:
        return r"(?=\()"
    every = {signature: parameters(signature) for signature in member.signatures}
    keywords = {keyword for each in every.values() for keyword in each.keywords}
    rejected = {
        keyword
        for signature, each in every.items()
        if not each.double_star
        and (member.signatures[signature] & releases or (member.method and member.method.without_effect))
        for keyword in keywords - set(each.keywords)
    }
    signs = [rf"\b{keyword} ?=" for keyword in sorted(rejected)]
    if member.cls == INDEXED:
        # The first option is a flag.
        signs.append(r"(?<!=)\b(?:True|False)\b" if member.name == "get" else r", *(?:True|False)\b")
        return rf"(?<=\]\.{member.name})(?={_ARGUMENTS}(?:{'|'.join(signs)}))"
    return rf"(?={_ARGUMENTS}(?:{'|'.join(signs)}))" if signs else None


class _Receivers:
    def __init__(self, module: SemanticModel) -> None:
        self._code = module.code
        self._imported = {item.name.encode() for each in module.statements for item in each.imports}
        self._own = {item.name.encode() for item, _ in module.imported.project_names}
        self._libraries = {name.encode() for name in (*module.imported.libraries, *module.implied)}
        self._answers: dict[tuple[bytes, int], bool] = {}

    def may_be_known(self, dot: int, name: str) -> bool:
        receiver = hints.receiver_text(self._code, dot)
        root = _root(receiver)
        if not root:
            return receiver[:1] in (b"(", b"[")
        if root in self._imported and b"(" not in receiver:
            return receiver.endswith(b"config") and self._is_at_fault("jax.config", name)
        if root in self._libraries or receiver.endswith(b".at[]"):
            return True
        if root in self._imported and root not in self._own:
            return False
        if name in DISTINCTIVE and self._is_distinctive(dot, name):
            return True
        key = receiver, self._code.rfind(b"def ", 0, dot)
        if not self._answers.get(key):
            self._answers[key] = self._has_evidence(receiver, dot)
        return self._answers[key]

    @staticmethod
    def _is_at_fault(cls: str, name: str) -> bool:
        found = history(cls, name, True)
        return bool(found and found.gone | found.warns | found.too_new)

    def _is_distinctive(self, dot: int, name: str) -> bool:
        code, end = self._code, dot + 1 + len(name)
        if name == "update":
            return b"nnx" in self._libraries and b"opt" in code[max(dot - 20, 0) : dot].lower()
        return DISTINCTIVE[name] != INDEXED and (name != "device" or code.startswith(b"()", end))

    def _has_evidence(self, receiver: bytes, offset: int) -> bool:
        if receiver.startswith(b"self") and b"nnx" in self._libraries:
            return True
        variable = b".".join(receiver.split(b".")[:2]) if receiver.startswith(b"self.") else _root(receiver)
        variable = variable.rstrip(b"()[]")
        if self._code.rfind(b"isinstance(%b," % variable, max(offset - 400, 0), offset) >= 0:
            return True
        offset = len(self._code) if variable.startswith(b"self.") else offset
        given = hints.last_binding(self._code, variable, offset)
        given = given or hints.last_binding(self._code, variable.removeprefix(b"self."), offset)
        return bool(given) and any(map(self._names_a_class, hints.origins(self._code, given, offset)))

    def _names_a_class(self, text: bytes) -> bool:
        if re.search(_CLASS_WORD, text):
            return True
        roots = set(re.findall(rb"(?<![\w.])\w+", text))
        return not roots.isdisjoint(self._libraries) or (b"nnx" in self._libraries and not text.islower())


def _root(receiver: bytes) -> bytes:
    return receiver.replace(b"(", b".").replace(b"[", b".").partition(b".")[0]
