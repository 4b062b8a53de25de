"""Taking keys and passwords out of text that is about to be handed on."""

import os
import re
from collections.abc import Iterable

REMOVED = "REMOVED"
_SHORTEST_KEY = 8
_SECRET = r"(?:key|token|secret|passw(?:or)?d|credentials?)"
_VALUE = r"""(?![${<])[^\s"'&,;}\\]+"""
"""Not a variable's name, a placeholder, or what ends a word of a command."""
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""(--[\w-]*{_SECRET}\s+\\?["']?){_VALUE}""",
        rf"""({_SECRET}\\?["']?\s*=\s*\\?["']?){_VALUE}""",
        rf"""([\w-]{_SECRET}\\?["']?:\s*\\?["']?){_VALUE}""",
        rf"""(\b{_SECRET}\\?["']?:\s*\\?["']?)(?=\S*\d){_VALUE}""",
        rf"(\b(?:Bearer|Basic|DeepL-Auth-Key)\s+)(?=\S*[\d=]){_VALUE}",
        r"(://[^\s/:@]+:)[^\s/@]+(?=@)",
        rf"""(\s(?:-u|--user)\s+["']?[^\s:"']*:){_VALUE}""",
        r"()\b(?:sk-|hf_|ghp_|AIza)[\w-]{16,}",
    )
]


def keys_in_the_environment(variables: Iterable[str]) -> list[str]:
    """The values of those variables, and of any whose name says that it holds a key."""
    named = {*variables, *(name for name in os.environ if re.search(f"(?i){_SECRET}$", name))}
    values = {os.environ.get(name, "") for name in named}
    return sorted((value for value in values if len(value) >= _SHORTEST_KEY), key=len, reverse=True)


def redacted(text: str, keys: Iterable[str] = ()) -> str:
    """Without those keys, and without whatever stands where a command or an address has one."""
    for key in keys:
        text = text.replace(key, REMOVED)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<1>{REMOVED}", text)
    return text
