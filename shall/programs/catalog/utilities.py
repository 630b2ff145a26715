"""Smaller tools that developers keep at hand: for tables, documents, media, archives and bulk edits."""

import re
from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Read, Run, RunCode, Unknown, Write
from shall.programs.shapes import NOTHING, command, linter, output, plain, screened, tool
from shall.programs.spec import Invocation, Program, add_to, built, edit, read_tree, run_shell, wrapper


def _bulk_replace(call: Invocation) -> Iterator[Effect]:
    yield from map(edit, call.operands[2:] or ["."])


def _rename(call: Invocation) -> Iterator[Effect]:
    """Two programs have this name. With either, the new names cannot be told beforehand."""
    yield Unknown("the names that the files get")


def _xmlstarlet(call: Invocation) -> Iterator[Effect]:
    yield from map(edit if call.has("-L --inplace") and call.path[-1] == "ed" else Read, call.operands[-1:])


def _miller(call: Invocation) -> Iterator[Effect]:
    if any(re.search(r"\b(system|exec|tee|split|ENV)\b|>\s*[\"$]|\|\s*\"", word) for word in call.operands):
        yield Unknown("a Miller program that runs commands or writes files")
    files = [word for word in call.operands[1:] if re.fullmatch(r"\S*[./]\S+", word)]
    yield from map(edit if call.has("-I") else Read, files)


def _gnu(call: Invocation) -> Iterator[Effect]:
    yield Run((call.path[0][1:], *call.operands))


# fmt: off
_SQL_FILE = (Read, lambda text: RunCode("sql", text))

PROGRAMS = (
    # Homebrew's names for GNU's versions.
    Program(
        """gls gcat ghead gtail gsort guniq gcut gtr gwc gstat gdu gdf greadlink grealpath gmkdir gtouch gln
        gchmod gchown gtee gseq gsplit gbase64 gsha256sum gmd5sum gshuf gtac gdd ginstall gmktemp ggrep gdiff
        gpatch gtruncate gnproc""",
        flags_end_at=-1, refine=_gnu,
    ),
    plain(
        """jot units figlet cowsay dircolors getopt pwgen mcookie uuid uuidparse semver ts mimetype
        xdg-user-dir manpath tzselect fortune getfattr GetFileInfo xxhsum xxh64sum crc32""",
    ),
    screened(
        """pv lolcat sdiff wdiff dwdiff icdiff interdiff dyff csvdiff csv-diff diffoscope diff-pdf hexyl
        highlight chafa viu imgcat csvsort csvformat csvjoin csvstack csvclean csvlens datamash choose lam rs
        funzip lsar xzdiff xzless json_pp json5 cmark pngcheck afinfo checksec rabin2 readpe eu-readelf
        llvm-dis llvm-symbolizer wasm2wat wat2wasm wasm-validate msgfmt msgcat texcount detex gdalinfo ogrinfo
        uchardet isutf8 hunspell""",
        operands=Read, options={"-o --output": output},
    ),
    screened("pdfgrep", values="-e -m -A -B -C", operands=(None, Read, ...)),
    screened("fzf", values="-f --filter -q --query", options={"--preview": run_shell, "--bind": Unknown}),
    wrapper("jc", screened=True),
    tool("xsv qsv xan csvtk parquet-tools pqrs", {
        """headers count stats frequency select search slice sort table flatten sample join cat head schema
        meta show inspect pretty view""": command(operands=Read, options={"-o --output --out-file": Write}),
    }),
    screened(
        "mlr", switches="-I --csv --tsv --json --icsv --ojson --opprint", options={"--from": Read},
        refine=_miller,
    ),
    tool("xmlstarlet xml", {"sel el val fo c14n ed": command(switches="-L --inplace", refine=_xmlstarlet)}),
    tool("sqlite-utils", {
        "tables views schema rows indexes dump analyze-tables": command(operands=(Read,)),
        "query": command(operands=_SQL_FILE),
        "insert upsert transform create-table": Deed.CHANGE_DATA,
        "drop-table drop-view": Deed.DESTROY_DATA,
    }, operands=_SQL_FILE),
    screened("fastmod", values="-e --extensions -g --glob", options={"-d --dir": edit}, refine=_bulk_replace),
    screened("rename prename", dry_run="-n --nono --no-act --dry-run", refine=_rename),
    linter(
        "astyle uncrustify csslint tidy dotenv-linter typstyle tex-fmt snakefmt yamlfix ktlint-cli fprettify",
        fix="-m -i --inplace --replace --no-backup",
    ),
    screened("mac2unix unix2mac", operands=edit),
    screened("objcopy llvm-objcopy", values="-O -I -j -R", operands=(Read, built), reads_first=True),
    screened("upx install_name_tool patchelf", refine=lambda call: map(
        Read if all(flag.startswith("--print") for flag, _ in call.flags) and call.flags else edit,
        call.operands[-1:],
    )),

    screened(
        """pngcrush zopflipng cjxl djxl avifenc avifdec lame opusenc ocrmypdf ebook-convert pdfseparate
        pdfcrop""",
        operands=(Read, Write), reads_first=True,
    ),
    screened(
        "img2pdf qrencode resvg flac whisper textutil iconutil", operands=Read, options={"-o -output": Write},
    ),
    tool("mutool", {"info show pages draw convert": command(operands=(Read,), options={"-o": Write})}),
    screened("yt-dlp youtube-dl aria2c axel gdown", Deed.WORK, operands=Connect, options={
        "-o --output -O --out": built,
        "-d --dir -P --paths": add_to,
        "--cookies-from-browser": lambda name: Unknown(f"the cookies of {name}"),
    }),
    screened(
        "lynx w3m links elinks", Deed.INTERACTIVE, single_dash=True, when={"-dump -source": NOTHING},
        operands=lambda word: Connect(word) if "://" in word else Read(word),
    ),
    screened(
        "chromium chromium-browser google-chrome google-chrome-stable firefox", single_dash=True,
        options={
            "--screenshot --print-to-pdf": built,
            "--remote-debugging-port --remote-debugging-address": lambda _: Deed.LISTEN,
        },
        refine=lambda call: [] if call.has("--headless -headless") else [
            Unknown("a browser that may be logged in")
        ],
        operands=lambda word: Connect(word) if word.startswith("http") else Read(word.removeprefix("file://")),
    ),

    tool(
        "dpkg-deb", {}, when={"-I --info -c --contents -f --field": NOTHING},
        does=Unknown("what it unpacks or builds"),
    ),
    tool("chezmoi yadm", {
        "status managed unmanaged source-path doctor verify": NOTHING,
        "apply update init add re-add": Deed.CHANGE_MACHINE,
        "purge destroy": Deed.DISRUPT_MACHINE,
    }),
    screened("stow", Deed.CHANGE_MACHINE, dry_run="-n --no --simulate"),
    tool("zoxide", {"query": NOTHING}),
    tool("watchman", {
        "watch-list get-config watch watch-project": NOTHING,
        "watch-del watch-del-all shutdown-server": Deed.CHANGE_MACHINE,
    }),
    screened(
        "fdupes jdupes",
        when={"-d --delete -L --link-hard -l --link-soft": Unknown("deleting copies")},
    ),
    plain("trash-empty", Deed.DISRUPT_MACHINE),
    plain("mail mailx sendmail swaks mutt neomutt", Deed.CHANGE_SERVICE, options={"-A -a --attach": Read}),
    plain("croc wormhole ffsend", Deed.CHANGE_SERVICE, operands=read_tree),
)
