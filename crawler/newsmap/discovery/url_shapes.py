"""The rough shape of a URL, by which a crawl guesses what it leads to."""

from urllib.parse import unquote

from newsmap.evidence.urls import NUMBER, SLUG
from newsmap_pipelines.urls import path_and_query


def series(url: str) -> str:
    """The path and query with N for each number, which is the same for all pages of a calendar."""
    return NUMBER.sub("N", path_and_query(url) if "://" in url else url)


def url_pattern(url: str) -> str:
    """Such as `/w/S` for `/sport/late-goal-wins-cup`: N stands for a number, S for a slug and w for a word.

    A query adds its parameter names, and names its script. A path within the query counts as a path.
    """
    path, _, query = path_and_query(url).partition("?")
    folders = _folders(path)
    if not query:
        return folders
    names = "&".join(sorted(set(map(_parameter, query.split("&")))))
    return f"{folders if 'S' in folders else series(path)}?{names}"


def _folders(path: str) -> str:
    words = filter(None, path.split("/"))
    return "/" + "/".join("N" if word.isdigit() else "S" if SLUG.search(word) else "w" for word in words)


def _parameter(pair: str) -> str:
    """`id=7`, `article7`, `article7/late-goal-wins` and `path=/2030/late-goal-wins` each have their kind."""
    name, has_value, value = pair.partition("=")
    if has_value:
        return f"{name}={_folders(value)}" if (value := unquote(value)).startswith("/") else name
    first, has_path, rest = name.partition("/")
    if not has_path and SLUG.search(NUMBER.sub("", first)):
        return "S"
    return series(first) + (_folders(rest) if has_path else "")
