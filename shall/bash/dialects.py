"""The shells that can be read."""

import re
from typing import NamedTuple

from shall.bash.expand import WordExpansion
from shall.bash.parser import Parser
from shall.bash.tree import Script
from shall.bash.zsh.expand import ZshExpansion
from shall.bash.zsh.parser import ZshParser

_MAY_DIFFER = re.compile(
    r"\$(?![(?])|[{}](?<!\{\})(?!\})|[>&]!|&\||>>[&|]|\B=[A-Za-z]|<[0-9]*-|[0-9]{2}[<>]|repeat|\w\\\n"
)


class Syntax(NamedTuple):
    parser: type[Parser]
    expansion: type[WordExpansion]

    def parse(self, text: str) -> Script:
        return self.parser(text).checked_script()


BASH = Syntax(Parser, WordExpansion)
ZSH = Syntax(ZshParser, ZshExpansion)


def may_differ(text: str) -> bool:
    """False only if zsh finds the same commands and words in this text as bash does."""
    return _MAY_DIFFER.search(text) is not None
