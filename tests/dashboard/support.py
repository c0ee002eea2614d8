"""Ways to find things in the dashboard, as a person would."""

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def link(place, name):
    return place.get_by_role("link", name=name, exact=True)


def go(page, view):
    link(page.get_by_role("navigation"), view).click()
    return page.get_by_role("main")


def visit(page, api, address):
    """Open an address, and wait until its view has loaded."""
    page.evaluate("document.querySelector('main')?.replaceChildren()")
    page.goto(f"{api.url}/brain#/{address}")
    page.wait_for_selector("main:has(> *):not(:has([aria-busy]))")
    return page.get_by_role("main")


def statement(page, words):
    return page.locator(".statement").filter(has=page.locator(".quote", has_text=words))


def choose(place, name, menu="More actions"):
    """An entry of the menu behind the three dots."""
    place.get_by_label(menu).click()
    button(place, name).click()
