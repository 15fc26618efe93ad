"""Make the pictures of the README and the home page from the running dashboard: `make pictures`."""

from io import BytesIO
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image, ImageOps
from playwright.sync_api import Page

from benchmarks.browser import CHART, chromium, serve, settle
from pages._ui.course import PATH
from pages.home import PICTURES

HERE = Path(__file__).parent
BARE = "* { background: none !important; } svg text, .role-axis { opacity: 0; }"
FRAMES = [*range(30), *range(30, 150, 4)]


def frame(page: Page, number: int) -> Image.Image:
    page.locator(".scrub").fill(str(number))
    page.locator(".scrub").blur()
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    return picture.resize((1024, 542), Image.Resampling.LANCZOS)


def thumbnail(page: Page) -> Image.Image:
    """The main chart's marks alone, on a clear ground that suits both themes."""
    page.add_style_tag(content=BARE)
    chart = page.locator(CHART).first
    plot = chart.locator("path.background").first.bounding_box()
    shot = page.screenshot(clip=plot, omit_background=True)
    return ImageOps.contain(Image.open(BytesIO(shot)), (330, 220), Image.Resampling.LANCZOS)


def main() -> None:
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 640}, reduced_motion="reduce")
        for place, stop in enumerate(PATH, start=1):
            page.goto(f"{server.url}/{stop.page}?{urlencode(stop.query)}")
            settle(page)
            thumbnail(page).save(PICTURES / f"{place}.webp", quality=70, alpha_quality=70)

        page = browser.new_page(viewport={"width": 1366, "height": 723})
        page.goto(f"{server.url}/network?data=Spirals&n=150&layers=3&units=8&lr=0.02&steps=1000")
        settle(page)
        page.screenshot(path=HERE / "network.png")

        page.goto(f"{server.url}/race")
        settle(page)
        frames = [frame(page, number) for number in FRAMES]
    # One palette for all, so that a frame stores only what moved. The finished race comes first.
    finished = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    rest = [f.quantize(palette=finished, dither=Image.Dither.NONE) for f in frames[:-1]]
    pauses = [1500] + [90] * len(rest)
    finished.save(HERE / "race.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


if __name__ == "__main__":
    main()
