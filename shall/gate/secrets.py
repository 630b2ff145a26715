"""Finds secrets in what a tool is about to send: the caller's own, and keys that are known by their look."""

import base64
import io
import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote, unquote_plus

from shall.core.redaction import shaped_like_keys
from shall.effects import intent, marks
from shall.policy.place import Place

_FILES = (".env", ".env.local", ".env.development", ".env.production")
_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
_MIN_LENGTH = 8
_MAX_KEYS = 10


class KnownSecrets:
    def __init__(self, env: Mapping[str, str], place: Place) -> None:
        self._env = env
        self._place = place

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
        project, facts = self._place.project, self._place.facts
        for text in filter(None, (facts.text_of(f"{project}/{name}") for name in _FILES if project)):
            from dotenv import dotenv_values

            values = dotenv_values(stream=io.StringIO(text.removeprefix("\ufeff")), interpolate=False)
            yield from ((name, value) for name, value in values.items() if value)


def _secrets_in(name: str, text: str) -> Iterator[str]:
    """A password such as `postgres` is also a word, which any address may have in it."""
    found = _PASSWORD.findall(text) or ([text] if intent.names_a_secret(name) and "://" not in text else [])
    for value in found:
        is_word = re.fullmatch(r"[A-Za-z_ -]{0,15}|\d{0,11}", value)
        if len(value) >= _MIN_LENGTH and not is_word and not value.startswith(("/", "~/", "./", "$")):
            yield value


def _spellings_of(value: str) -> Iterator[str]:
    data = value.encode(errors="replace")
    yield from (value, json.dumps(value, ensure_ascii=False)[1:-1], data.hex())
    # Within a longer text it may start at any of three bytes, and its ends then mix with their neighbours.
    for start in range(3):
        whole = data[start : start + (len(data) - start) // 3 * 3]
        yield from (encode(whole).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode))
