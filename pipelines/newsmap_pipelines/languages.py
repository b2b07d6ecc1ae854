"""The language codes of Google News."""

import re
from functools import lru_cache

_NO_LANGUAGE = frozenset({"und", "mul", "mis", "zxx"})
# langcodes would turn Tagalog into Filipino and Serbo-Croatian into Serbian. Publishers mean what they wrote.
_KEPT = frozenset({"tl", "sh"})


@lru_cache(maxsize=512)
def google_code(tag: str) -> str | None:
    """The `news:language` for a tag such as `de-AT`, `pt_BR`, `ger` or `zh-Hant`; None if it names none."""
    import langcodes

    first, *rest = re.split(r"[-_.@]", tag.strip().lower())
    is_private = len(first) == 3 and "qaa" <= first <= "qtz"
    if not re.fullmatch("[a-z]{2,3}", first) or first in _NO_LANGUAGE or is_private:
        return None
    if not langcodes.tag_is_valid(first):
        return None
    code = first if first in _KEPT else langcodes.Language.get(first).prefer_macrolanguage().language
    if code != "zh":
        return code
    traditional = "hans" not in rest and {"hant", "cht", "tw", "hk", "mo"}.intersection(rest)
    return "zh-tw" if traditional else "zh-cn"
