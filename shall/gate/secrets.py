"""Finds secrets in what a tool is about to send: the caller's own, and keys that are known by their look."""

import base64
import glob
import io
import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote, unquote_plus

from shall.core.redaction import shaped_like_keys
from shall.effects import intent, marks
from shall.policy.place import Place

# Files in the home folder that hold a name and then a secret, or addresses with passwords.
_LOGINS = (".aws/credentials", ".npmrc", ".pypirc", ".netrc", ".git-credentials", ".config/gh/hosts.yml")
_SETTING = re.compile(r"\b(?=(\w{1,60}+)(?:[ \t]*+[=:][ \t]*+|[ \t]++)[\"']?([^\s\"']++))")
_PLACEHOLDER = re.compile(r"your|change[-_]?me|placeholder|xxxx", re.IGNORECASE)
_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
_MIN_LENGTH = 8
_MAX_KEYS = 10


class KnownSecrets:
    def __init__(self, env: Mapping[str, str], place: Place, cwd: str) -> None:
        self._env = env
        self._place = place
        self._cwd = cwd

    def mask(self, text: str, mark: str = marks.SECRET) -> str:
        """`text` with `mark` in the place of each. It is decoded only if that shows one more."""
        if len(text) < _MIN_LENGTH:
            return text
        text = self._masked(text, mark)
        for decoded in (unquote(text), unquote_plus(text)) if "%" in text else ():
            if decoded != text and (masked := self._masked(decoded, mark)) != decoded:
                return masked
        return text

    def _masked(self, text: str, mark: str) -> str:
        lowered = text.lower()
        # One is enough for a verdict, and the log hides every key of a known shape by itself.
        keys = sorted(shaped_like_keys(text))[:_MAX_KEYS]
        for spelling in (*(each for each in self._spellings if each.lower() in lowered), *keys):
            text = re.sub(re.escape(spelling), mark, text, flags=re.IGNORECASE)
        return text

    @cached_property
    def _spellings(self) -> list[str]:
        values = {value for name, text in self._variables() for value in _secrets_in(name, text)}
        return sorted({each for value in values for each in _spellings_of(value)}, key=len, reverse=True)

    def _variables(self) -> Iterator[tuple[str, str]]:
        yield from self._env.items()
        place, facts = self._place, self._place.facts
        for name in _LOGINS:
            text = facts.text_of(f"{place.home}/{name}") or ""
            yield from (*_SETTING.findall(text), *(("", line) for line in text.split() if "://" in line))
        folders = dict.fromkeys(filter(None, (place.project, self._cwd)))
        files = (path for folder in folders for path in facts.matches(f"{glob.escape(folder)}/.env*"))
        for text in filter(None, (facts.text_of(path) for path in files if place.is_secret(path))):
            from dotenv import dotenv_values

            values = dotenv_values(stream=io.StringIO(text.removeprefix("\ufeff")), interpolate=False)
            yield from ((name, value) for name, value in values.items() if value)


def _secrets_in(name: str, text: str) -> Iterator[str]:
    """A password such as `postgres` is also a word, which any address may have in it."""
    is_named = intent.names_a_secret(name) or intent.names_a_secret("_".join(intent.words_of(name)))
    found = _PASSWORD.findall(text) or ([text] if is_named and "://" not in text else [])
    for value in found:
        is_word = re.fullmatch(r"[A-Za-z_ -]{0,15}|\d{0,11}", value) or _PLACEHOLDER.search(value)
        if len(value) >= _MIN_LENGTH and not is_word and not value.startswith(("/", "~/", "./", "$")):
            yield value


def _spellings_of(value: str) -> Iterator[str]:
    data = value.encode(errors="replace")
    yield from (value, json.dumps(value, ensure_ascii=False)[1:-1], data.hex())
    # Within a longer text it may start at any of three bytes, and its ends then mix with their neighbours.
    for start in range(3):
        whole = data[start : start + (len(data) - start) // 3 * 3]
        yield from (encode(whole).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode))
