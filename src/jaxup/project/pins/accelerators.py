"""Keep JAX's GPU and TPU support through a change of release."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from jaxup.catalog.versions import version_key
from jaxup.project.declarations import Span, normalized

_LINKS_NEEDLESS_FROM = "0.4.30"
"""From here on, every CUDA extra installs from the package index alone."""
_LINK = r"""(?:-f|--find-links)[= \t]+(["']?)https?://\S+/jax-releases/jax_(?:cuda_)?releases\.html\1"""
_LINK_ON_ITS_LINE = rf"""(?<!\\\n)(?<!\\\r\n)^[ \t]*(?:-[ \t]+)?["']?{_LINK}["']?[ \t]*(?:\r?\n|\Z)"""
_LINK_AMONG_WORDS = rf"(?<![\s-])(?:[ \t]|\\\r?\n)+{_LINK}"


def successor_extra(extra: str, available: Collection[str]) -> str | None:
    """The extra that took over from one that is gone: the same kind of device, on the oldest toolkit left."""
    extra = normalized(extra)
    device = re.match(r"cuda|rocm", extra)
    if extra in available or not device:
        return None
    bundled, local = rf"{device[0]}\d+(-pip)?", rf"{device[0]}\d+-local"
    for pattern in (local, bundled) if extra.endswith("local") else (bundled, local):
        if candidates := [each for each in available if re.fullmatch(pattern, each)]:
            return min(candidates, key=lambda each: (int(re.sub(r"\D", "", each)), len(each)))
    return None


def successor_plugin(name: str, available: Collection[str]) -> str | None:
    """`jax-cuda11-plugin` becomes `jax-cuda12-plugin` where no extra offers CUDA 11."""
    plugin = re.fullmatch(r"jax-(cuda\d+)-(plugin|pjrt)", name)
    if not plugin or any(extra.startswith(plugin[1]) for extra in available):
        return None
    extra = successor_extra(plugin[1], available)
    return extra and f"jax-{extra.partition('-')[0]}-{plugin[2]}"


def is_device_runtime(name: str) -> bool:
    """Whether JAX's extras choose its version, which a resolution for the CPU never shows."""
    return bool(re.fullmatch(r"nvidia-.*-cu\d+|libtpu(-nightly)?", name))


def stale_links(text: str, release: str) -> Iterator[Span]:
    """The `-f` options that point to the old page of CUDA builds, outside comments."""
    if version_key(release) < version_key(_LINKS_NEEDLESS_FROM):
        return
    alone = [link.span() for link in re.finditer(_LINK_ON_ITS_LINE, text, re.MULTILINE)]
    yield from alone
    for link in re.finditer(_LINK_AMONG_WORDS, text):
        before = text[text.rfind("\n", 0, link.start()) + 1 : link.start()]
        if "#" not in before and not any(start < link.end() <= end for start, end in alone):
            yield link.span()


def build_selector(build: str) -> str:
    """A conda build string that picks the same device in any release: `cuda118py39h1a_0` becomes `cuda*`."""
    if "*" in build and not re.search(r"\d", build):
        return build
    device = re.search(r"cuda|cpu|gpu", build)
    return "*" if not device else f"{'*' if device.start() else ''}{device[0]}*"
