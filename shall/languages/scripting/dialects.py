"""What differs between Ruby, Perl and PHP, as data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from shall.effects import marks
from shall.languages.operations import Operation
from shall.languages.scripting import standard


@dataclass(frozen=True, slots=True)
class Dialect:
    name: str
    # A named group for each kind of token. What matches no group is skipped.
    token: re.Pattern[str]
    # The start of a string or a regex, up to its opening delimiter.
    quote: re.Pattern[str]
    # Within a string: code that runs, and any part that is filled in.
    embedded: re.Pattern[str]
    interpolated: re.Pattern[str]
    separators: tuple[str, ...]
    # The operator that joins strings.
    joins: str
    functions: Mapping[str, Operation]
    harmless: frozenset[str]
    # Names that are never harmless, not even as a method or a variable.
    dangerous: frozenset[str]
    # Classes of the project and its packages, and the harmless part of the language's own.
    library: re.Pattern[str]
    before_a_regex: frozenset[str] = frozenset()
    changes_data: frozenset[str] = frozenset()

    def is_library(self, name: str) -> bool:
        return self.library.fullmatch(name) is not None


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON = rf"|(?P<value>[0-9{marks.TOKEN}](?:\w|\.[0-9])*)|(?P<mark>[\ufdd0-\ufdef])"

RUBY = Dialect(
    "Ruby",
    re.compile(
        r"[ \t\r]+|\\\n|(?P<comment>(?<![^\s;])#[^\n]*|(?<![^\n])=begin\b(?s:.*?)\n=end\b[^\n]*)"
        r"|(?P<unsure>#|<<[~-]?['\"`A-Z]|<<[~-]|\?['\"`#/%]|\$['\"`]|\$-|(?<![^\n])=begin"
        r"|(?:ARGV|\$\*)\s*(?:<<|\[[^\]]*\]\s*=(?!=)|\.(?:push|unshift|replace|concat|insert|append|prepend|\w+!)))"
        r"|(?P<variable>[$@]+(?:\w+|[.,;/\\!~&*?:<>$])|[a-z_]\w*:(?![:\w]))"
        + _COMMON.replace("(?P<value>", r"(?P<value>(?<![:\w)]):[A-Za-z_]\w*[?!]?|")
        + r"|(?P<word>[A-Za-z_]\w*(?:[?!](?!=))?)|(?P<sign>::|<<|&\.|\.\.\.?|=>|[=!<>]=|=~|\|\||&&|[^\w'\"`])"
    ),
    re.compile(r"""['"`/]|%[qQwWiIrx]?[(\[{<|!/]"""),
    re.compile(r"#\{([^{}]*(?:\{[^{}]*\}[^{}]*)?)\}|#\{"),
    re.compile(r"#\{[^{}]*\}|#[$@]\w+"),
    (".", "::", "&."),
    "+",
    standard.RUBY,
    _words(
        "BEGIN END and begin break case def do else elsif end ensure exit false for format gets gsub "
        "if in lambda loop next nil not or proc rand rescue return self sleep sprintf sub then true "
        "unless until when while yield chomp ARGF ARGV Array Base64 Comparable Date DateTime Digest Float "
        "Hash Integer JSON Math Random Regexp SecureRandom Set STDERR STDIN STDOUT String Struct Time YAML"
    ),
    _words(
        "system exec spawn fork syscall send __send__ public_send method instance_method instance_eval "
        "class_eval module_eval instance_exec eval binding const_get constantize open popen unlink rmtree "
        "rmdir write binwrite rename chmod reopen credentials secrets to_proc inplace_mode unsafe_load "
        "unsafe_load_file trap autoload require_relative set_trace_func alias_method define_method syswrite"
    ),
    re.compile(
        r"(?!(?:File|FileUtils|Dir|IO|Process|Kernel|Object|ObjectSpace|Open3|PTY|Net|URI|Pathname|Marshal|ERB|Rake"
        r"|\w*Socket|\w*Server|Fiddle|Signal|Logger|PStore|DRb|Resolv|OpenURI|RubyVM|Binding|TracePoint"
        r"|Tempfile|Syslog|[GS]?DBM|Zlib\.Gzip\w+|YAML\.Store|Psych\.Store"
        r"|Gem\.install|Bundler\.\w*(?:system|exec))\b)[A-Z].*"
        r"|(?:File|Dir)\.(?:\w+\?|basename|dirname|extname|size|mtime|entries|children)(?:\..*)?"
    ),
    _words("if unless and or not when while until puts print p then split scan match gsub sub grep return"),
    _words("save create update update_column update_columns update_attribute insert_all upsert_all"),
)

PERL = Dialect(
    "Perl",
    re.compile(
        r"\s+|(?P<comment>(?<![^\s;])#[^\n]*|(?:\A|(?<=;\n)|(?<=;\n\n))=(?!cut)[a-z](?s:.*?)(?:\n=cut\b[^\n]*|\Z))"
        r"|(?P<unsure>#|(?:push|unshift|pop|splice)[\s(]*@ARGV|<<[~'\"`A-Za-z_]|\$\^|[$@]ARGV\b(?:\[\w*\])?\s*=(?![=~])|(?<![^\n])=[a-z]"
        r"|[&*]\{?[$'\"]"
        r"|(?<=\w)'\w)|(?P<variable>(?:\$#?|[@%])(?:\w+(?:::\w+)*)|\$[^\s\w{$])"
        + _COMMON
        + r"|(?P<word>[A-Za-z_]\w*)|(?P<sign>::|->|=>|[=!<>]=|[=!]~|\|\||&&"
        + r"|(?<=[\w)\]}] )//=?(?= )|[^\w'\"`])"
    ),
    re.compile(r"""['"`/]|(?:s|tr|y|m|q[qwrx]?)[^\w\s=;)}]"""),
    re.compile(
        r"[@$]\{(?!\w+\})([^{}]*)\}|[@$]\{(?!\w+\})|\(\?\??\{|\$\w+(?:->)?[\[{]([^\]}]*[(`][^\]}]*)[\]}]"
    ),
    re.compile(r"(?<!\\)[$@](?:\{\w+\}|\w+)(?:\{[^{}]*\}|\[[^\[\]]*\])?"),
    ("->", "::"),
    ".",
    standard.PERL,
    _words(
        "ARGV BEGIN END STDERR STDIN STDOUT F FH IN OUT abs alarm and binmode chomp chop chr close cmp "
        "defined delete each else elsif eof eq exists exit exp for foreach ge gmtime grep gt hex if index "
        "int join keys last lc lcfirst le length local localtime log lt map my ne next no not oct or ord our "
        "pack pop pos push quotemeta rand redo ref return reverse rindex scalar shift sleep sort splice "
        "split sprintf sqrt stat strict sub substr time uc ucfirst undef unless unpack unshift until use "
        "utf8 values warnings while x xor encode_json decode_json encode_base64 strftime sum max min uniq "
        "Dumper uri_escape uri_unescape"
    ),
    _words(
        "system exec fork syscall open sysopen unlink rmtree remove_tree eval do require socket spew remove "
        "chmod chown chroot link symlink truncate utime dbmopen connect bind syswrite select tie evalbytes "
        "goto rename rmdir kill"
    ),
    re.compile(
        r"POSIX(?:\.(?:strftime|floor|ceil|fmod|round|mktime|strtol|strtod|uname|setlocale|[A-Z_]+))?"
        r"|(?:JSON|List\.Util|Data\.Dumper|MIME\.Base64|Time|Digest|Encode|URI\.Escape)\b.*|File\.Path"
    ),
    _words("if unless and or not while until split grep map print return join"),
)

PHP = Dialect(
    "PHP",
    re.compile(
        r"\s+|<\?php|(?P<comment>(?://|#(?!\[))(?:(?!\?>)[^\n\r])*|/\*(?s:.*?)\*/)"
        r"|(?P<unsure><<<|/\*|\?>\s*\S)|(?P<variable>\$\w+)"
        + _COMMON
        + r"|\\?(?P<word>[A-Za-z_][\w\\]*)|(?P<sign>::|\??->|=>|[=!<>]=|\|\||&&|[^\w'\"`])"
    ),
    re.compile("""['"`]"""),
    re.compile(r"(?:\{\$|\$\{)[^{}(`]*+[(`{]"),
    re.compile(r"\{\$[^{}]*\}|(?<!\\)\$\w+"),
    ("::", "->", "?->"),
    ".",
    standard.PHP,
    _words(
        "__dir__ abs and array array_column array_key_exists array_keys array_merge array_slice array_sum "
        "array_unique array_values as base64_encode basename bin2hex break case catch ceil class_exists "
        "continue count date defined dirname else elseif empty explode extension_loaded false "
        "fclose feof fgets file_exists filesize floor fn for foreach function function_exists get_class "
        "get_loaded_extensions gettype hash if implode in_array ini_get intval is_array is_dir is_file isset "
        "json_decode json_encode json_last_error_msg ltrim max mb_strlen md5 method_exists microtime min new "
        "null number_format or password_hash php_ini_loaded_file php_sapi_name phpversion preg_match "
        "preg_match_all preg_replace preg_split random_bytes random_int range realpath return round rtrim "
        "sha1 sort sprintf str_contains str_repeat str_replace stream_get_contents strlen strpos strtolower "
        "strtotime strtoupper substr switch time trim true try urldecode urlencode use version_compare while"
    ),
    _words(
        "system exec shell_exec passthru popen proc_open unlink eval assert call invoke invokeargs openfile"
    ),
    re.compile(
        r"[A-Z][A-Z0-9]*_[A-Z0-9_]+|STD(?:IN|OUT|ERR)|(?!Reflection|Spl|FFI|Phar|Closure|Process|File\b|Artisan)[A-Z][\w\\]*(?:\..+|\\\w+)"
    ),
    changes_data=_words("save create update insert upsert"),
)
