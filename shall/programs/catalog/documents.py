"""Linters, scanners and generators that belong to no one language, and tools for documents and media."""

import re
from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Read, Unknown, Write
from shall.programs import screening
from shall.programs.shapes import (
    NOTHING,
    builder,
    formatter,
    linter,
    output,
    output_file,
    plain,
    screened,
    tool,
    worker,
)
from shall.programs.spec import Invocation, add_to, edit


def _source(word: str) -> Effect:
    return Connect(word) if "://" in word else Read(word)


def _last_is_output(call: Invocation) -> Iterator[Effect]:
    """Between the first and last operands stand the values of flags, which are too many to list."""
    if not call.has("-i"):
        yield from map(_source, call.operands[:-1][:1])
    for word in call.operands[0 if call.has("-i") else 1 : -1]:
        yield from screening.of_operand(word)
    for target in call.operands[-1:]:
        target = re.sub(r"^\w+:(?=[/~.])(?!//)", "", target)  # `png:/tmp/a`
        if "://" in target:
            yield Connect(target, "PUT")
        elif target != "-" and not target.endswith(":"):
            yield Write(target)


def _exiftool(call: Invocation) -> Iterator[Effect]:
    assigns = any(value is not None for _, value in call.flags)
    yield from map(edit if assigns else Read, call.operands)


def _search_by_pattern(call: Invocation) -> Iterator[Effect]:
    if call.has("-p --pattern"):
        yield from map(edit if call.has("-U --update-all") else Read, call.operands or ["."])
    else:
        yield Unknown("what may be Linux's sg, which runs a command under another group")


def _grpcurl(call: Invocation) -> Iterator[Effect]:
    address, method = [*call.operands, "", ""][:2]
    yield Connect(address, "GET" if method in ("list", "describe") else "POST", call.value("-d"))


# fmt: off
PROGRAMS = (
    linter(
        """shellcheck yamllint actionlint zizmor markdownlint markdownlint-cli2 mdl pymarkdown vale proselint
        textlint write-good alex jsonlint checkmake editorconfig-checker check-jsonschema ajv gitlint squawk
        markdown-link-check lychee ls-lint protolint luac""",
        values="-c -f -s -e",
    ),
    linter(
        "shfmt codespell typos misspell nixpkgs-fmt statix remark", fix="-w --write --write-changes",
        values="-i -ln -L -I -S --skip",
    ),
    formatter(
        "mdformat yamlfmt stylua nixfmt alejandra treefmt buildifier sqlfmt toml-sort pyproject-fmt",
        check="--check --diff -lint -dry", single_dash=True,
    ),
    tool("rumdl taplo sqlfluff buf tombi cue", {
        "check lint parse rules rule explain config get vet eval export breaking build dep ls-files":
            linter(values="-d --disable --dialect --against"),
        "fmt format fix": formatter(),
        "generate": builder("", "-o --output", only_with="--clean"),
        "push": Deed.PUBLISH,
    }),
    tool("spectral redocly swagger-cli openapi-generator openapi-generator-cli asyncapi", {
        "lint validate bundle generate build-docs stats list": worker("", options={"-o": output}),
        "preview preview-docs": Deed.SERVE,
        "push": Deed.PUBLISH,
    }),
    worker("protoc flatc thrift capnp tree-sitter git-cliff reuse commitizen cz", options={"-o": output}),
    tool("ast-grep sg", {
        "run scan test": linter(fix="-U --update-all"),
    }, values="-p --pattern -r --rewrite -l --lang", refine=_search_by_pattern),
    screened("cloc tokei scc sloccount onefetch", options={"--out --report-file": Write}),
    linter("semgrep opengrep", fix="--autofix", values="-c -e -l"),
    worker(
        "trivy grype syft osv-scanner gitleaks detect-secrets codeql snyk ggshield", options={"-o": output},
    ),
    screened("trufflehog", Unknown("the secrets that it finds, which it prints and tries out")),

    worker(
        """sphinx-apidoc pdoc asciidoctor mmdc plantuml d2 marp typst weasyprint tectonic
        latexmk pdflatex xelatex lualatex bibtex biber chktex""",
        options={"-o": output}, single_dash=True,
    ),
    screened(
        "pandoc", reads_first=True, values="-f --from -t --to -V -M --template --css", operands=_source,
        options={
            "-o --output": output_file,
            "-F --filter -L --lua-filter": lambda name: Unknown(f"the filter {name}"),
        },
    ),
    screened(
        "dot neato rsvg-convert cwebp dwebp cairosvg", values="-T -q -w -h", operands=Read,
        options={"-o": Write},
    ),
    screened(
        """mdcat pygmentize pdfinfo pdffonts identify ffprobe mediainfo soxi csvlook csvstat csvcut csvgrep
        csvjson in2csv markitdown""",
        operands=Read, options={"-o": output}, single_dash=True,
    ),
    screened(
        "xmllint xsltproc", values="--xpath --schema", operands=Read, options={"-o --output": Write},
        reads_first=True,
    ),
    screened("pdftotext", single_dash=True, values="-f -l -enc -x -y -W -H", operands=(Read, output_file)),
    screened(
        "pdftoppm pdfimages pdftocairo tesseract", single_dash=True, values="-f -l -r -scale-to --psm",
        operands=(Read, add_to),
    ),
    # However many values their flags take, the output comes last.
    plain(
        "ffmpeg", single_dash=True, options={"-i": _source, "-vstats_file -passlogfile": add_to},
        refine=_last_is_output,
        examples={"ffmpeg -y -i a.mov -crf 20 b.mp4": [Read("a.mov"), Write("b.mp4")]},
    ),
    plain(
        "convert magick compare montage composite sox qpdf pdfunite wkhtmltopdf", single_dash=True,
        options={"-write": Write}, refine=_last_is_output, reads_first=True,
        subcommands=[screened("identify", operands=Read), screened("mogrify", operands=edit)],
    ),
    screened("mogrify optipng oxipng pngquant jpegoptim gifsicle", single_dash=True, operands=edit),
    screened("inkscape", operands=Read, options={"-o --export-filename": output_file}),
    worker("pinact solc"),
    screened("exiftool", single_dash=True, refine=_exiftool),
    screened("soffice libreoffice", values="--convert-to", operands=Read, options={"--outdir": add_to}),

    screened(
        "ab hey wrk oha autocannon", operands=lambda url: Connect(url, "POST") if "://" in url else NOTHING,
    ),
    screened(
        "grpcurl", single_dash=True, values="-d -H -proto -import-path -protoset -max-time", refine=_grpcurl,
    ),
)
