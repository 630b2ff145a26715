"""Bash text to a syntax tree, and its words expanded as far as is certain. No I/O."""

from shall.bash.comments import without_comments
from shall.bash.expand import expand_text, expand_words
from shall.bash.limits import Refused
from shall.bash.parser import parse
from shall.bash.scope import Expander

__all__ = ["Expander", "Refused", "expand_text", "expand_words", "parse", "without_comments"]
