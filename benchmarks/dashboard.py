"""How quickly the page answers in headless Chromium, beside a bare Panel page in the same run."""

import statistics
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from tests.browser import dashboard, launch

from .measuring import print_table

ROUNDS, PRESSES = 4, 8
SLIDERS = {"ε": "Radius ε", "κ": "Price κ", "p": "Norm p", "Σ": "Σ stretch", "γ": "Sliver γ"}
QUERY = "data=crowd&kappa=4&stretch=2&gamma=0.01"
# Notes the time of each key press, and of each paint that follows new data in the main figure.
WATCH = """
window.paints = []
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true)
const attach = () => {
  const page = window.Bokeh?.documents?.[0], plot = page?.get_model_by_name("worst-case")
  const view = plot && Bokeh.index.find_one(plot), source = page?.get_model_by_name("atoms")
  if (!view?.repainted) return setTimeout(attach, 5)
  let fresh = source.data.x.length > 0
  source.properties.data.change.connect(() => (fresh = true))
  view.repainted.connect(() => {
    if (fresh) paints.push(performance.now())
    fresh = false
  })
  view.request_repaint()
}
attach()
"""


def open_page(browser: Browser, url: str) -> tuple[Page, float]:
    """A page with an empty cache, and the milliseconds from navigation to its first plot."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.add_init_script(WATCH)
    page.goto(url)
    page.wait_for_function("paints.length > 0")
    page.wait_for_timeout(1000)
    return page, page.evaluate("paints[0]")


def press_to_paint(page: Page, slider: Locator) -> list[float]:
    """Milliseconds for each of several steps up and then back down."""
    slider.focus()
    delays = []
    for key in ["ArrowRight"] * (PRESSES // 2) + ["ArrowLeft"] * (PRESSES // 2):
        page.evaluate("paints.length = 0")
        page.keyboard.press(key)
        page.wait_for_timeout(300)
        page.wait_for_function("paints.length > 0")
        delays.append(page.evaluate("paints[0] - pressed"))
    return delays


def frames_per_second(page: Page) -> float:
    page.get_by_label("Price κ, typed").fill("inf")
    page.get_by_label("Sliver γ, typed").fill("1")
    page.get_by_role("button", name="Play").click()
    page.wait_for_timeout(500)
    page.evaluate("paints.length = 0")
    page.wait_for_timeout(4000)
    return page.evaluate("1000 * (paints.length - 1) / (paints.at(-1) - paints[0])")


def main() -> None:
    bare_app = Path(__file__).with_name("bare_page.py")
    times: dict[str, list[float]] = {name: [] for name in ("bare", "bare first", "first", *SLIDERS)}
    rates = []
    with dashboard() as ours, dashboard(bare_app) as bare, sync_playwright() as playwright:
        browser = launch(playwright)
        urls = f"{bare.url}/bare_page", f"{ours.url}/explorer?{QUERY}"
        cold = [open_page(browser, url) for url in urls]
        for page, _ in cold:
            page.close()
        for _ in range(ROUNDS):
            page, first = open_page(browser, urls[0])
            times["bare first"].append(first)
            times["bare"] += press_to_paint(page, page.get_by_role("slider"))
            page.close()
            page, first = open_page(browser, urls[1])
            times["first"].append(first)
            for name, label in SLIDERS.items():
                times[name] += press_to_paint(page, page.get_by_label(label, exact=True))
            rates.append(frames_per_second(page))
            page.close()
    median = {name: statistics.median(values) for name, values in times.items()}
    pairs = [(f"{name} to paint", median[name], median["bare"]) for name in SLIDERS]
    pairs.append(("First plot", median["first"], median["bare first"]))
    pairs.append(("First plot of a new server", cold[1][1], cold[0][1]))
    print_table(
        ("500 samples", "Explorer, ms", "Bare page, ms", "Ratio"),
        ((name, f"{a:.0f}", f"{b:.0f}", f"{a / b:.2f}") for name, a, b in pairs),
    )
    print(f"\nThe γ animation paints {statistics.median(rates):.0f} frames a second.")


if __name__ == "__main__":
    main()
