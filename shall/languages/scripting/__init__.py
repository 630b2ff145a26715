"""Ruby, Perl and PHP, read only as far as one-liners need."""

from shall.languages.scripting.dialects import PERL, PHP, RUBY
from shall.languages.scripting.reader import comments, read

__all__ = ["PERL", "PHP", "RUBY", "comments", "read"]
