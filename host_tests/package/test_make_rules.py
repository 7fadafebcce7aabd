"""A rule that forgets a prerequisite works in a warm tree, and fails now and then in a cold one."""

import functools
import re
import subprocess

from host_tests.support.raw_jobs import ROOT

TOOLCHAIN = "build/toolchain/.conda-packages"


def files_named_in(recipe):
    folders, libraries = re.findall(r"-L(build\S*\w)", recipe), re.findall(r" -l(\w+)", recipe)
    named = {f"{folder}/lib{library}.so" for folder in folders for library in libraries}
    named |= {TOOLCHAIN} if "scripts/run " in recipe else set()
    return named | set(re.findall(r"build/[\w./+-]+", recipe))


def forgotten_prerequisites(*arguments):
    """For each target, the other targets that its recipe names and does not wait for."""
    command = "make", "--dry-run", "--always-make", "--trace", "--print-data-base", "MAKE=true"
    output = subprocess.check_output([*command, "JOBS=1", *arguments], cwd=ROOT, text=True)
    trace, _, database = output.partition("# Make data base")
    _, *steps = re.split(r"^\S+: (?:update )?target '([^']+)'.*\n", trace, flags=re.MULTILINE)
    recipes = dict(zip(steps[::2], steps[1::2], strict=True))
    rules = re.findall(r"^([^#\s:=]+):([^=\n]*)$", database.partition("# Files")[2], re.MULTILINE)
    direct = {target: set(needs.split()) - {"|"} for target, needs in rules}

    @functools.cache
    def awaited(target):
        return frozenset({target}).union(*map(awaited, direct.get(target, ())))

    missing = {
        target: files_named_in(recipe) & recipes.keys() - awaited(target)
        for target, recipe in recipes.items()
    }
    return {target: files for target, files in missing.items() if files}


def test_every_rule_waits_for_what_its_recipe_names():
    assert forgotten_prerequisites("all", "test", "test-system") == {}


def test_a_forgotten_library_is_found():
    rule = "--eval=careless: ; cc -Lbuild/driver -lfalcon_fpga"
    library = "build/driver/libfalcon_fpga.so"
    assert forgotten_prerequisites(rule, "careless", library) == {"careless": {library}}
