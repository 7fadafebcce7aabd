"""An argument parser that drops nothing."""

import argparse
import collections
import functools
import sys
from typing import Any

# A fixed width, since argparse would import much at every start to ask the terminal.
_formatter = functools.partial(argparse.HelpFormatter, width=78)


class StrictParser(argparse.ArgumentParser):
    """Refuses a repeated option, of which argparse would keep only the last, and abbreviations."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=_formatter, **settings)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        words = list(sys.argv[1:] if args is None else args)
        parsed = super().parse_args(words, namespace)
        # Once parsed, a word that starts with two dashes and has no space can only be an option.
        options = (word.partition("=")[0] for word in words[: [*words, "--"].index("--")])
        for option, count in collections.Counter(options).items():
            # GUARD: repeated_option
            if count > 1 and option.startswith("--") and " " not in option:
                self.error(f"{option} is given {count} times, and can be given only once")
        return parsed
