"""Measures a crawl against indexing the site's folder, on Linux with nginx: `python -m benchmarks.crawl`.

The site is a real build of Material for MkDocs, from this manual's paragraphs. Run it in the development environment.
"""

import argparse
import random
import re
import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.processes import CHECKOUT, WORK, Run, run

sys.path.append(str(CHECKOUT / "tests"))

from support.nginx import nginx

PAGES_PER_FOLDER = 25
SECTIONS = 6
MOST_OF_FOLDER = 1.5
MOST_OF_FIRST = 0.2


def build_site(home: Path, pages: int, url: str) -> None:
    manual = "\n\n".join(file.read_text(encoding="utf-8") for file in sorted((CHECKOUT / "docs").glob("*.md")))
    paragraphs = [text for text in manual.split("\n\n") if re.fullmatch(r"[A-Z][^|<\[]{100,}\.", text)]
    choose = random.Random(0)
    for number in range(pages):
        parts = [f"## Topic {number}.{n}\n\n" + "\n\n".join(choose.sample(paragraphs, 2)) for n in range(SECTIONS)]
        file = home / "docs" / (f"part-{number // PAGES_PER_FOLDER}/page-{number}.md" if number else "index.md")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n\n".join([f"# Page {number}", *parts]), encoding="utf-8")
    theme = "{name: material, font: false, features: [navigation.prune]}"
    (home / "mkdocs.yml").write_text(f"site_name: Benchmark\nsite_url: {url}\ntheme: {theme}\n")
    run(sys.executable, "-m", "mkdocs", "build", "-q", "-f", home / "mkdocs.yml")


def quoth(*arguments: object) -> Run:
    return run(sys.executable, "-m", "quoth", *arguments)


def compare(home: Path, url: str, label: str, flags: list[str], repeats: int) -> bool:
    """Prints a row of median times, and tells whether it meets the targets."""
    rounds = []
    for _ in range(repeats):
        shutil.rmtree(home / "index", ignore_errors=True)
        of_folder = ("index", home / "site", "--base-url", url, "--out", home / "index/folder", *flags)
        of_site = ("index", url, "--out", home / "index/site", *flags)
        rounds.append([quoth(*command).seconds for command in (of_folder, of_site, of_site)])
    folder, first, second = map(statistics.median, zip(*rounds, strict=True))
    is_same = len({quoth("sections", "--index", home / "index" / name).output for name in ("folder", "site")}) == 1
    ratios = f"{first / folder:.2f} | {second / first:.2f}"
    print(f"| {label} | {folder:.1f} | {first:.1f} | {second:.1f} | {ratios} | {is_same} |", flush=True)
    return is_same and first <= MOST_OF_FOLDER * folder and second <= MOST_OF_FIRST * first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--no-vectors", action="store_true", help="leave out the run that embeds")
    options = parser.parse_args()
    home = WORK / "crawl"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    with nginx(f"root {home}/site;", http="gzip on;") as origin:
        url = f"{origin}/"
        build_site(home, options.pages, url)
        print("| Run | Folder, s | Crawl, s | Again, s | Crawl / folder | Again / crawl | Same sections |")
        print("| --- " * 7 + "|")
        met = [] if options.no_vectors else [compare(home, url, "sitemap", [], options.repeats)]
        met.append(compare(home, url, "sitemap, --no-vectors", ["--no-vectors"], options.repeats))
        for file in (home / "site").glob("sitemap.*"):
            file.unlink()
        met.append(compare(home, url, "links, --no-vectors", ["--no-vectors"], options.repeats))
    print(f"{sum(met)} of {len(met)} rows meet the targets: at most {MOST_OF_FOLDER} and {MOST_OF_FIRST}.")


if __name__ == "__main__":
    main()
