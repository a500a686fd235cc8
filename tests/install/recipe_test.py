import re
import tomllib
import unittest
from pathlib import Path

LINTERS = {"clang-22", "clang-format", "clang-tools", "docker-compose", "mypy", "ruff", "shellcheck"}
FOR_TESTS = {"catch2", "numpy"}


class RecipeTest(unittest.TestCase):
    def test_the_package_takes_every_pin_that_the_product_is_built_with(self) -> None:
        pinned = set(tomllib.loads(Path("pixi.toml").read_text())["dependencies"])
        taken = re.findall(r'- (\S+) \$\{\{ pin(?:\.|\[")\1\b', Path("conda/recipe.yaml").read_text())
        self.assertEqual(set(taken), pinned - LINTERS - FOR_TESTS)
