"""The title of a page's article, which is not the name of its site."""

import re
from urllib.parse import urlsplit

from lxml import html

from brain_pipeline.sources.parsers.html_hidden import words_in

_SEPARATOR = re.compile(r"\s+(?:[-|–—·•»«/@>]|::)\s+|\s*\|\s*|\s*_\s*(?=[^\x00-\x7f])|:\s+")
_NAMES_THE_SITE = re.compile(r"(?:site|blog)[-_]?(?:title|name|brand)|logo|masthead|navbar-brand", re.IGNORECASE)
_HEADINGS = "//h1 | //h2 | //h3 | //*[@itemprop='headline']"


def key(text: str) -> str:
    """What two spellings of one title have in common."""
    return re.sub(r"[\W_]+", "", text).casefold()


def article_title(page: html.HtmlElement, meta: dict[str, str]) -> str:
    """A heading that the page's own titles repeat; else its first level-1 heading; else a title without the site."""
    tag = next(map(words_in, page.xpath("//title[not(ancestor::svg)]")), "")
    headings = [(each, text) for each in page.xpath(_HEADINGS) if key(text := words_in(each).rstrip("¶#"))]
    sites = {key(meta.get(name, "")) for name in ("og:site_name", "application-name")}
    sites |= {key(text) for each, text in headings if _names_the_site(each)}
    host = urlsplit(meta.get("og:url", "").replace("[", "")).netloc.removeprefix("www.")
    sites = (sites | {key(host), key(host.partition(".")[0])}) - {""}
    stated = [
        title for title in (meta.get("og:title"), meta.get("twitter:title"), tag) if title and key(title) not in sites
    ]
    own = [(each.tag, text) for each, text in headings if key(text) not in sites]
    for title in (_without_site(title, sites) for title in stated):
        stretches = _stretches(title)
        repeated = [text for _, text in own if key(text) in stretches]
        if repeated:
            return max(repeated, key=len)
    tops = [text for level, text in own if level == "h1"]
    below_site = own[0][1] if own and sites else ""
    # A page that is made for sharing states its title well. Several level-1 headings are chapters.
    is_stated = len(tops) != 1 or (meta.get("og:title") and not _share_words(tops[0], meta["og:title"]))
    return _without_site(stated[0], sites) if stated and is_stated else next(iter(tops), below_site)


def _names_the_site(heading: html.HtmlElement) -> bool:
    """By its class, or by being a link to the home page."""
    near = [heading, *heading.iterdescendants("a"), heading.getparent()]
    for address in (link.get("href", "").strip() for link in near if link.tag == "a"):
        if re.fullmatch(r"(?:https?://[^/?#]+/?|/|(?:\.\.?/)*index\.\w+|(?:\.\./)+)", address):
            return True
    return any(
        _NAMES_THE_SITE.search(f"{each.get('class', '')} {each.get('id', '')}") for each in near if each.tag != "body"
    )


def _stretches(title: str) -> set[str]:
    """Each run of the parts between a title's separators."""
    parts = [key(part) for part in _SEPARATOR.split(title, maxsplit=10)]
    return {"".join(parts[start:end]) for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)}


def _without_site(title: str, sites: set[str]) -> str:
    cuts = list(_SEPARATOR.finditer(title))
    for cut in cuts:
        if key(title[cut.end() :]) in sites:
            return title[: cut.start()]
        if key(title[: cut.start()]) in sites:
            return title[cut.end() :]
    # After a bar comes the site, even where nothing else names it.
    before, bar, after = title.rpartition("|")
    return before.strip() if bar and len(before) > len(after) else title


def _share_words(first: str, second: str) -> bool:
    own, other = (set(re.findall(r"\w+", text.casefold())) for text in (first, second))
    return bool(own) and 3 * len(own & other) > len(own)
