"""Make the README's pictures from the running dashboard: `make pictures`."""

from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import chromium, serve, settle

HERE = Path(__file__).parent
FRAMES = [*range(30), *range(30, 150, 4)]


def frame(page: Page, number: int) -> Image.Image:
    page.locator(".scrub").fill(str(number))
    page.locator(".scrub").blur()
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    return picture.resize((1024, 542), Image.Resampling.LANCZOS)


def main() -> None:
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 723})
        page.goto(f"{server.url}/overfitting")
        settle(page)
        page.screenshot(path=HERE / "overfitting.png")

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
