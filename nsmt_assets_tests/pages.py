"""Opening a report, and measuring how it lies on a screen or on paper."""

# A4, less the page's margins.
_PRINTED_WIDTH = 688


def open_page(page, path):
    """Gives a list that gathers errors, dialogs and requests to the network."""
    problems = []
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda sent: sent.url.startswith("http") and problems.append(sent.url))
    page.set_default_timeout(120_000)
    page.goto(path.as_uri())
    page.wait_for_selector("#sites .card")
    return problems


def sticks_out(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def smallest_label(page):
    """In pixels on the screen, over all the plots."""
    return page.evaluate(
        """Math.min(...[...document.querySelectorAll("svg text")]
            .filter(text => text.checkVisibility())
            .map(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
    )


def cut_off_in_print(page):
    page.set_viewport_size({"width": _PRINTED_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    return page.evaluate(
        """[...document.querySelectorAll("table, svg, .card")]
            .filter(part => part.getBoundingClientRect().right > innerWidth + 1)
            .map(part => part.textContent.slice(0, 80))"""
    )
