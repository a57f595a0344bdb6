"""How soon the SGD view shows its first points, and answers a slider during a run, in Chromium."""

import statistics

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser import MODEL, dashboard, launch

from .measuring import print_table

ROUNDS = 5
CASES = {
    "ols, d = 1": "",
    "logistic, d = 1": "sgd.loss=logistic",
    "ols, d = 20": "sgd.dimension=20",
}
# Resolves with the time from the next key press to the first paint of a curve that began after it.
# A curve is told from the one before by its gap at step 1.
NEXT_CURVE = f"""() => {{
  const source = {MODEL}("gap-vanishing"), view = Bokeh.index.find_one({MODEL}("gap"))
  const before = source.data.low[0]
  let pressed
  addEventListener("keydown", (event) => (pressed = event.timeStamp), {{capture: true, once: true}})
  window.delay = new Promise((resolve) => view.repainted.connect(() => {{
    if (source.data.low.length > 0 && source.data.low[0] !== before)
      resolve(performance.now() - pressed)
  }}))
}}"""


def press_to_curve(page: Page, label: str, key: str) -> float:
    page.get_by_label(label, exact=True).focus()
    page.evaluate(NEXT_CURVE)
    page.keyboard.press(key)
    return page.evaluate("delay")


def one_round(page: Page, key: str) -> tuple[float, float, float]:
    """Milliseconds for Run from step 0, then for ε and for α₀ while that run goes on."""
    page.get_by_label("Reset", exact=True).click()
    expect(page.get_by_text("step 0 of")).to_be_visible()
    page.wait_for_timeout(500)
    delays = [press_to_curve(page, "Run", "Enter")]
    for label in ("Radius ε", "Step α₀"):
        page.wait_for_timeout(2500)
        expect(page.get_by_label("Pause", exact=True)).to_be_visible()
        delays.append(press_to_curve(page, label, key))
    return delays[0], delays[1], delays[2]


def main() -> None:
    expect.set_options(timeout=60_000)
    rows = []
    with dashboard() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for name, query in CASES.items():
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(f"{server.url}/explorer?view=sgd&sgd.last_step=100000&{query}")
            expect(page.get_by_text("step 2,000 of")).to_be_visible()
            rounds = [one_round(page, ("ArrowRight", "ArrowLeft")[i % 2]) for i in range(ROUNDS)]
            columns = zip(*rounds, strict=True)
            rows.append([name, *(f"{statistics.median(ms):.0f} ({max(ms):.0f})" for ms in columns)])
            page.close()
    print_table(("Median (worst) ms", "Run to first points", "ε in a run", "α₀ in a run"), rows)


if __name__ == "__main__":
    main()
