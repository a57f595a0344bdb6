"""Record the README's animation from the real dashboard: `python -m scripts.record_animation`."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser import ROOT, Visitor, dashboard, launch

SCRIPT = [
    *(("Sliver γ", f"{gamma:.2g}") for gamma in np.geomspace(1, 1e-6, 19)),
    *(("Norm p", p) for p in (1.5, 1.2, 1, 1.2, 1.5, 2, 3, 7, "inf", 7, 3, 2)),
    *(("Radius ε", eps) for eps in (0.13, 0.16, 0.2)),
    *(("Price κ", kappa) for kappa in (3, 2.4, 2, 1.7, 1.4, 1.2, 1)),
]


def main() -> None:
    frames = []
    with dashboard() as server, sync_playwright() as playwright:
        visitor = Visitor(launch(playwright), server.url).open()
        for label, value in SCRIPT:
            visitor.type(label, value)
            visitor.page.wait_for_timeout(700)
            frames.append(Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB"))
    palette = frames[-1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [900] + [170] * (len(rest) - 1) + [1500]
    first.save(
        ROOT / "docs/explorer.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


if __name__ == "__main__":
    main()
