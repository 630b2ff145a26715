"""The routes by which a program loses what a file or folder held."""

import shlex

import pytest

from shall.effects import Mirror, Write
from shall.programs import catalog
from shall.programs.flags import effects_of


def effects(line):
    words = shlex.split(line)
    return effects_of(catalog.find(words[0]), words)


def lines(text):
    return pytest.mark.parametrize("line", [line.strip() for line in text.split(";")])


@lines(
    """vite build --outDir src; astro build --outDir src; webpack --output-clean -o src; tsup a.ts --clean -d
    src; tsdown -d src; babel lib -d src --delete-dir-on-start; typedoc --out src; storybook build -o src; ng
    build --output-path src; docusaurus build --out-dir src; mkdocs build -d src; mdbook build -d src; jekyll
    build -d src; hugo -d src --cleanDestinationDir; sphinx-build -M clean docs src; cargo vendor src;
    playwright test --output src; go mod vendor -o src; uv build --clear -o src; meson setup --wipe src"""
)
def test_a_build_empties_its_output_folder(line):
    assert Mirror("src", as_output=True) in effects(line)


@lines(
    """vite build; vite build --outDir ../src; webpack -o src; tsup a.ts -d src; mkdocs build --dirty -d src;
    hugo -d src; sphinx-build -M html docs src; tsc --outDir src; cargo vendor --no-delete src"""
)
def test_other_builds_only_add(line):
    assert not any(isinstance(effect, Mirror) for effect in effects(line))


def writes(line):
    return {(effect.path, effect.how) for effect in effects(line) if isinstance(effect, Write)}


@lines(
    """curl -o src/a.c x.io; curl --output-dir src -o a.c x.io; wget -O src/a.c x.io; wget -NP src x.io/a.c;
    tee src/a.c; sponge src/a.c; dd if=b of=src/a.c; install b src/a.c; ln -sf b src/a.c; sort -o src/a.c b;
    gcc -o src/a.c b.c; aws s3 cp s3://b/a.c src; gsutil cp gs://b/x src/a.c; docker cp web:/a.c src/;
    htpasswd -c src/a.c me;
    kubectl cp web:/b src/a.c; adb pull /sdcard/a.c src; scp web:a.c src"""
)
def test_a_named_file_is_replaced(line):
    assert ("src/a.c", "replace") in writes(line)


@lines(
    """sort -o a a; shuf -o a a; pandoc a -o a; convert a -resize 9 a; sed -i s/x/y/ a; prettier -w a;
    sed -n -i 1,5p a; sed -ni s/x/y/p a; perl -pi -e s/x/y/ a; perl -ni -e 'print if /x/' a;
    gawk -i inplace '{sub(/x/, "y")} 1' a"""
)
def test_a_rewrite_from_its_own_content_is_an_edit(line):
    assert writes(line) == {("a", "edit")}


@lines(
    """uniq a a; xxd a a; dd if=a of=a conv=ucase; base64 -i a -o a; openssl enc -in a -out a;
    sed -n -i s/x/y/ a; sed -ni /help/d a; sed --quiet -i '' -e 's|p|q|g' a; sed -i d a; perl -ni -e s/x/y/ a;
    perl -i -e s/x/y/ a; ruby -ni -e 'sub(/x/, "y")' a; gawk -i inplace '{sub(/x/, "y")}' a"""
)
def test_some_empty_their_input(line):
    assert Write("a", "replace", "", source="a") in effects(line)
