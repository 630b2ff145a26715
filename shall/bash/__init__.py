"""Shell text to a syntax tree, and its words expanded as far as is certain. No I/O."""

from shall.bash.comments import comment_spans, without_comments
from shall.bash.dialects import BASH, ZSH, Syntax, may_differ
from shall.bash.limits import Refused
from shall.bash.scope import Expander

__all__ = ["BASH", "ZSH", "Expander", "Refused", "Syntax", "comment_spans", "may_differ", "without_comments"]
