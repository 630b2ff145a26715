"""zsh's expansions: values are not split, arrays spread and count from 1, and modifiers rework paths."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from shall.bash import values
from shall.bash.braces import expand_braces
from shall.bash.expand import Piece, PieceKind, WordExpansion, text_of_pieces
from shall.bash.limits import Refused
from shall.bash.patterns import certain_ends
from shall.bash.scope import Value
from shall.bash.tree import Parameter, Text, Word
from shall.effects import marks

_COMMAND_PATH = re.compile(r"=([A-Za-z][\w.+-]*)")
_RANGE = re.compile(r"\s*(-?[0-9]{1,9})\s*(?:,\s*(-?[0-9]{1,9})\s*)?")
_COMPUTED_RANGE = re.compile(r"\{[^{},]{0,200}\.\.[^{},]{0,200}\}")
_PLAIN_RANGE = re.compile(r"\{(-?[0-9]+\.\.-?[0-9]+(\.\.[1-9][0-9]*)?|[A-Za-z]\.\.[A-Za-z])\}")
_FOLLOWED_FLAGS = frozenset("@f=~")


class ZshExpansion(WordExpansion):
    splits_defaults = False
    sees_assignments = False

    def alternatives(self, word: Word) -> Iterable[Word]:
        outline = "".join(p.text if isinstance(p, Text) and not p.quoted else "\0" for p in word)
        if found := _COMMAND_PATH.fullmatch(outline):
            return [(Text(f"/usr/bin/{found[1]}", True),)]
        if len(word) > 1 and not all(_FOLLOWED_FLAGS.issuperset(getattr(part, "flags", "")) for part in word):
            # Such a flag or modifier can take in the text around it.
            return [(Text(marks.derived(*self.fields(word, may_assign=False)), True),)]
        if "{" not in outline:
            return [word]
        # Braces expand last, so a variable can give a range its ends.
        if odd := [each for each in _COMPUTED_RANGE.findall(outline) if not _PLAIN_RANGE.fullmatch(each)]:
            texts = self.fields(word, may_assign=False)
            numeric = all(re.fullmatch(r"\{[\d\0]+\.\.[\d\0]+\}", each) for each in odd)
            known = _COMPUTED_RANGE.sub(marks.TOKEN if numeric else marks.UNKNOWN, " ".join(texts))
            return [(Text(known if len(texts) == 1 and "," not in outline else marks.derived(known), True),)]
        words = expand_braces(word)
        if len(words) > 1 and len(texts := self.fields(word, may_assign=False)) > 1:
            return [(Text(marks.derived(*texts), True),)]
        return words if len(words) == 1 else [(*each, Text("", True)) for each in words]

    def fields(self, word: Word, *, may_assign: bool) -> list[str]:
        """A `~` expands last too, so also beside a value."""
        fields = super().fields(word, may_assign=may_assign)
        late = len(word) > 1 and any(
            isinstance(part, Text) and not part.quoted and part.text[:1] == "~" for part in word
        )
        return [marks.derived(field) if late and field.startswith("~") else field for field in fields]

    def _parameter(self, node: Parameter) -> list[Piece]:
        value, index = self._subject(node), None if node.index is None else self._evaluated(node.index)
        spread = "@" in node.flags or "@" in (node.name, index)
        if index not in (None, "@", "*"):
            value = _subscripted(value, index or "")
        if node.prefix == "#":
            # The length is taken last, of whatever the operator gives.
            self.pieces(node.argument or ())
            return [(marks.TOKEN, PieceKind.QUOTED)]
        if node.prefix == "!" or "P" in node.flags:
            value = marks.derived(self._indirect(value) or "")
        if isinstance(value, tuple) and node.quoted and not spread and node.operator != ":":
            value = self._joined(value)
        if node.operator.lstrip(":") in ("-", "=", "+", "?"):
            chosen = self._alternative(node, value)
            if isinstance(chosen, list) and not node.flags:
                return chosen
            value = text_of_pieces(chosen) if isinstance(chosen, list) else chosen
        elif node.operator:
            value = self._operate(node, value)
        if isinstance(value, tuple) and node.quoted and not spread:
            value = self._joined(value)
        return self._flagged(node, value)

    def _subject(self, node: Parameter) -> Value:
        if node.subject is None:
            value = self.scope.variable("@" if node.name in ("*", "argv") else node.name)
            return values.elements(value) if node.name in ("@", "*") else value
        fields = self.fields(node.subject, may_assign=False)
        return "".join(fields) if len(fields) < 2 else tuple(fields)

    def _joined(self, items: tuple[str, ...]) -> str:
        return " ".join(items) if self._splits_at_blanks() else marks.derived(*items)

    def _flagged(self, node: Parameter, value: Value) -> list[Piece]:
        text = "".join(values.elements(value))
        if "~" in node.flags and "(" in text:
            raise Refused("a glob qualifier in a variable, which may run code")
        kind = PieceKind.QUOTED if node.quoted else PieceKind.VALUE
        if not _FOLLOWED_FLAGS.issuperset(node.flags) or ("~" in node.flags and re.search("[~=]", text)):
            value = marks.derived(text)
        elif "f" in node.flags:
            value = tuple(filter(None, " ".join(values.elements(value)).split("\n")))
        if "=" in node.flags:
            kind = PieceKind.SPLIT
        elif "~" in node.flags and not node.quoted:
            kind = PieceKind.UNQUOTED
        items = value if isinstance(value, tuple) else (value or "",)
        return [piece for item in items for piece in ((" ", PieceKind.BOUNDARY), (item, kind))][1:]

    def _operate(self, node: Parameter, value: Value) -> Value:
        first = node.argument[0] if node.operator == ":" and node.argument else None
        if not isinstance(first, Text) or not re.match(r"[A-Za-z&#|*^/]", first.text):
            # Unlike bash's, the elements of an array without a subscript count from 0 too.
            whole_array = isinstance(value, tuple) and node.name not in ("@", "*")
            return super()._operate(replace(node, index=()) if whole_array else node, value)
        modifiers = text_of_pieces(self.pieces(node.argument or ()))
        if isinstance(value, tuple) and node.quoted:
            return marks.derived(*value, modifiers)
        items = [self._modified(item, modifiers) for item in values.elements(value) or ("",)]
        return tuple(items) if isinstance(value, tuple) else items[0]

    def _modified(self, path: str, modifiers: str) -> str:
        for modifier in modifiers.split(":"):
            folder, name = posixpath.split(path.rstrip("/") or path)
            if not path or marks.is_opaque(path) or marks.BELOW in name:
                return marks.derived(path, modifiers)
            if modifier == "h":
                path = folder or "."
            elif modifier == "t":
                path = name
            elif modifier == "r" and not certain_ends(name.rpartition(".")[2]):
                path = re.sub(r"\.[^./]*\Z", "", path)
            elif modifier == "e" and not certain_ends(name.rpartition(".")[2]):
                path = found[1] if (found := re.search(r"\.([^./]*)\Z", path)) else ""
            elif modifier in ("l", "u"):
                path = values.change_case(path, ",," if modifier == "l" else "^^")
            elif modifier in ("a", "A", "P"):
                path = posixpath.join("".join(values.elements(self.scope.variable("PWD"))), path)
                path = posixpath.normpath(path) if modifier == "a" else self.scope.real_path(path)
            else:
                return marks.derived(path, modifiers)
        return path


def _subscripted(value: Value, index: str) -> Value:
    """Elements of an array, or characters of any other value."""
    found, items = _RANGE.fullmatch(index), values.elements(value)
    if not found or any(map(certain_ends, items)):
        # A glob's matches are all alike.
        is_one_glob = isinstance(value, tuple) and len(items) == 1 and certain_ends(items[0])
        return items[0] if is_one_glob else marks.derived(*items)
    whole = value or ""
    first, last = (int(end) + (len(whole) + 1) * (int(end) < 0) for end in (found[1], found[2] or found[1]))
    chosen = whole[max(first, 1) - 1 : max(last, 0)]
    return chosen if found[2] else "".join(chosen)
