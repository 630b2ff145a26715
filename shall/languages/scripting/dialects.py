"""What differs between Ruby, Perl and PHP, as data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from shall.effects import CURRENT_FOLDER, Deed, marks
from shall.languages import operations as op
from shall.languages.operations import Application, Operation, table
from shall.languages.values import Value, string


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


def _system(call: Application) -> Value:
    """One argument goes to a shell, and several are a command's words."""
    words = [argument.text for argument in call.arguments]
    return op.runs(words, call) if len(words) > 1 else op.runs_shell(call)


def _on_each(operation: Operation) -> Operation:
    def on_each(call: Application) -> None:
        for argument in call.arguments or [Value()]:
            operation(replace(call, arguments=[argument]))

    return on_each


def _perl_open(call: Application) -> Value | None:
    # The handle is the first argument, unless it is a bare word, which has no value.
    found = re.fullmatch(
        r"(?s)\s*(>>|>|<|)(?::\S+)?\s*([^|+&-][^|]*)", " ".join(value.text for value in call.arguments[1:])
    )
    if not found or (not found[1] and not marks.is_known(found[2])):
        return op.unknown(call)
    return {">": op.writes, ">>": op.adds}.get(found[1], op.reads)(replace(call, arguments=[Value(found[2])]))


def _loads(call: Application) -> None:
    if not marks.is_known(call.text(0)) or "://" in call.text(0):
        op.unknown(call)
    call.report.add(Deed.WORK)


_COMMON = rf"|(?P<value>[0-9{marks.TOKEN}](?:\w|\.[0-9])*)|(?P<mark>[\ufdd0-\ufdef])"

RUBY = Dialect(
    "Ruby",
    re.compile(
        r"[ \t\r]+|\\\n|#[^\n]*|(?P<unsure><<[~-]?['\"`A-Z]|<<[~-]|\?['\"`#/%]|\$['\"`]|(?<![^\n])=begin)"
        r"|(?P<variable>[$@]+(?:\w+|[.,;/\\!~&*?:<>$])|[a-z_]\w*:(?![:\w]))"
        + _COMMON.replace("(?P<value>", r"(?P<value>(?<![:\w)]):[A-Za-z_]\w*[?!]?|")
        + r"|(?P<word>[A-Za-z_]\w*(?:[?!](?!=))?)|(?P<sign>::|&\.|\.\.\.?|=>|[=!<>]=|=~|\|\||&&|[^\w'\"`])"
    ),
    re.compile(r"""['"`/]|%[qQwWiIrx]?[(\[{<|!/]"""),
    re.compile(r"#\{([^{}]*(?:\{[^{}]*\}[^{}]*)?)\}|#\{"),
    re.compile(r"#\{[^{}]*\}|#[$@]\w+"),
    (".", "::", "&."),
    table(
        {
            "system exec spawn Kernel.system Kernel.exec Process.spawn IO.popen Open3.capture2 "
            "Open3.capture2e Open3.capture3 Open3.popen3": _system,
            "File.read File.readlines File.foreach File.binread YAML.load_file YAML.safe_load_file "
            "JSON.load_file CSV.read CSV.foreach URI.open Net.HTTP.get": op.reads,
            "File.open File.new": op.opens,
            "File.write File.binwrite": op.writes,
            "File.delete File.unlink FileUtils.rm FileUtils.rm_f Dir.rmdir": _on_each(op.deletes),
            "FileUtils.rm_rf FileUtils.rm_r FileUtils.rmtree FileUtils.remove_dir "
            "FileUtils.remove_entry": op.deletes_tree,
            "File.rename FileUtils.mv": op.moves,
            "FileUtils.cp FileUtils.cp_r": op.copies,
            "FileUtils.mkdir_p FileUtils.mkdir FileUtils.touch Dir.mkdir": op.adds,
            "File.join": lambda call: string("/".join(part.text for part in call.arguments)),
            "File.expand_path": lambda call: op.same(call) if len(call.arguments) == 1 else None,
            "URI URI.parse": op.same,
            "Dir.home": op.constant("~"),
            "Dir.pwd": op.constant(CURRENT_FOLDER),
            "Dir.chdir": op.enters,
            "Dir.glob": lambda call: op.globs(call).element(),
            "puts print p pp printf warn": op.prints,
            "eval": op.evaluates,
            "Base64.decode64 Base64.strict_decode64": op.decodes,
            "require require_relative load": _loads,
            "Process.kill": op.does(Deed.SIGNAL),
        }
    ),
    _words(
        "BEGIN END abort and begin break case def do else elsif end ensure exit false for format gets gsub "
        "if in lambda loop next nil not or proc raise rand rescue return self sleep sprintf sub then true "
        "unless until when while yield chomp ARGF ARGV Array Base64 Comparable Date DateTime Digest Float "
        "Hash Integer JSON Math Random Regexp SecureRandom Set STDERR STDIN STDOUT String Struct Time YAML"
    ),
    _words(
        "system exec spawn fork syscall send __send__ public_send method instance_method instance_eval "
        "class_eval module_eval instance_exec eval binding const_get constantize open popen unlink rmtree "
        "rmdir write binwrite rename chmod reopen credentials secrets to_proc"
    ),
    re.compile(
        r"(?!(?:File|FileUtils|Dir|IO|Process|Kernel|Object|ObjectSpace|Open3|PTY|Net|URI|Pathname|Marshal|ERB|Rake"
        r"|\w*Socket|\w*Server|Fiddle|Signal)\b)[A-Z].*"
        r"|(?:File|Dir)\.(?:\w+\?|basename|dirname|extname|size|mtime|entries|children)(?:\..*)?"
    ),
    _words("if unless and or not when while until puts print p then split scan match gsub sub grep return"),
    _words("save create update update_column update_columns update_attribute insert_all upsert_all"),
)

PERL = Dialect(
    "Perl",
    re.compile(
        r"\s+|#[^\n]*|(?P<unsure><<[~'\"`A-Za-z_]|\$\^|[$@]ARGV\b(?:\[\w*\])?\s*=(?![=~])|(?<![^\n])=[a-z]"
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
    table(
        {
            "system exec": _system,
            "readpipe": op.runs_shell,
            "open": _perl_open,
            "unlink rmdir": _on_each(op.deletes),
            "rmtree remove_tree File.Path.rmtree File.Path.remove_tree": _on_each(op.deletes_tree),
            "rename move": op.moves,
            "copy": op.copies,
            "mkdir make_path": op.adds,
            "chdir": op.enters,
            "glob": lambda call: op.globs(call).element(),
            "print printf say warn die": op.prints,
            "eval": op.evaluates,
            "decode_base64": op.decodes,
            "kill": op.does(Deed.SIGNAL),
        }
    ),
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
        "system exec fork syscall open sysopen unlink rmtree remove_tree eval do require socket spew remove"
    ),
    re.compile(
        r"(?:JSON|List\.Util|POSIX|Data\.Dumper|MIME\.Base64|Time|Digest|Encode|URI\.Escape|File\.Path)\b.*"
    ),
    _words("if unless and or not while until split grep map print return join"),
)

PHP = Dialect(
    "PHP",
    re.compile(
        r"\s+|<\?php|(?://|#)(?:(?!\?>)[^\n])*|/\*(?s:.*?)\*/|(?P<unsure><<<|/\*|\?>\s*\S)|(?P<variable>\$\w+)"
        + _COMMON
        + r"|\\?(?P<word>[A-Za-z_][\w\\]*)|(?P<sign>::|\??->|=>|[=!<>]=|\|\||&&|[^\w'\"`])"
    ),
    re.compile("""['"`]"""),
    re.compile(r"(?:\{\$|\$\{)[^{}(`]*+[(`{]"),
    re.compile(r"\{\$[^{}]*\}|(?<!\\)\$\w+"),
    ("::", "->", "?->"),
    table(
        {
            "system exec shell_exec passthru popen proc_open": op.runs_shell,
            "file_get_contents file readfile parse_ini_file simplexml_load_file": op.reads,
            "fopen": op.opens,
            "file_put_contents": op.writes,
            "unlink rmdir": op.deletes,
            "rename": op.moves,
            "copy": op.copies,
            "mkdir touch": op.adds,
            "chdir": op.enters,
            "getenv": lambda call: op.variable(call) if call.arguments else Value(marks.ENVIRONMENT),
            "echo print print_r var_dump var_export printf dump dd": op.prints,
            "eval": op.evaluates,
            "base64_decode gzinflate gzuncompress hex2bin str_rot13": op.decodes,
            "require require_once include include_once": _loads,
        }
    ),
    _words(
        "__dir__ abs and array array_column array_key_exists array_keys array_merge array_slice array_sum "
        "array_unique array_values as base64_encode basename bin2hex break case catch ceil class_exists "
        "continue count date defined die dirname else elseif empty exit explode extension_loaded false "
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
        r"[A-Z][A-Z0-9]*_[A-Z0-9_]+|STD(?:IN|OUT|ERR)|(?!Reflection|Spl|Process|File\b|Artisan)[A-Z][\w\\]*(?:\..+|\\\w+)"
    ),
    changes_data=_words("save create update insert upsert"),
)
