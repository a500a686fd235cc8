import json
import re
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def prose_of(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def defaults_in(section: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in section.items():
        if not isinstance(value, dict):
            yield name, json.dumps(value)
        elif "mm" in value:
            yield name, "{mm} mm, {deg} deg".format(**value)
        else:
            yield from defaults_in(value)


class ManualTest(unittest.TestCase):
    def test_every_link_leads_somewhere(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))

    def test_the_readme_lists_every_page(self) -> None:
        listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
        self.assertEqual(listed, {page.name for page in ROOT.glob("docs/*.md")})

    def test_the_settings_page_gives_every_default(self) -> None:
        settings = json.loads(re.sub(r"//.*", "", (ROOT / "config/settings.jsonc").read_text()))
        parts = {part.partition("\n")[0]: part for part in (ROOT / "docs/settings.md").read_text().split("\n## ")}
        for section, values in settings.items():
            rows = [line.split(" | ") for line in parts[section].replace(" |\n", "\n").splitlines()]
            for name, default in defaults_in(values):
                with self.subTest(setting=f"{section}: {name}"):
                    self.assertTrue(any(f"`{name}`" in row[0] and default in row[1:3] for row in rows))
