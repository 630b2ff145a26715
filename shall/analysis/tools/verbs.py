"""What a tool's name says that it does. Servers put the verb first, last or in the middle."""

import re
from collections.abc import Iterator, Sequence

from shall.analysis.tools import vocabulary as known
from shall.effects import Deed, intent

Words = Sequence[str]

_SECRETS = re.compile(
    r"\b(secrets?( value| version)?|passwords?|credentials?|apikeys?|(access|auth|service role) (token|key)s?"
    r"|(private|secret) keys?|connection (string|uri)|kubeconfig)$"
)
# In `search_index_delete` and `view_delete`, these name the thing.
_READS_OR_THINGS = ("search", "view", "query", "list", "watch", "plan")


def words_in(name: str) -> list[str]:
    text = " ".join(intent.words_of(name[:200]))
    for compound, word in known.COMPOUNDS.items():
        text = re.sub(rf"\b(?:{compound})\b", word, text)
    return text.split()


def has_verb(words: Words) -> bool:
    return not known.VERBS.isdisjoint(words)


def removes(words: Words) -> bool:
    return not (known.DESTROYS | known.REMOVES).isdisjoint(words)


def only_reads(words: Words) -> bool:
    return all(map(_is_read, _clauses(words)))


def deeds_of(words: Words, *, of_data: bool = False) -> Iterator[Deed]:
    """`of_data` is for a database's tools. A name that says nothing of consequence gives no deed."""
    for clause in _clauses(words):
        if not _is_read(clause):
            yield from filter(None, [_loss(clause, of_data) or _outward(clause) or _change(clause, of_data)])
        elif known.HANDS_OUT & set(clause) and _SECRETS.search(
            " ".join(word for word in clause if word not in known.READS)
        ):
            yield Deed.REVEAL_SECRET


def _clauses(words: Words) -> list[list[str]]:
    """`search_and_delete` does two things, and `list_users_and_roles` one."""
    first, *others = (part.split() for part in re.split(r" (?:and|or|then) ", " ".join(words)))
    clauses = [first]
    for other in others:
        if other[0] in known.VERBS:
            clauses.append(other)
        else:
            clauses[-1] += other
    # In `create_or_update_secret`, both act on the same thing.
    return [clause if len(clause) > 1 else [*clause, *clauses[-1][1:]] for clause in clauses]


def _is_read(words: Words) -> bool:
    verbs = [word for word in words if word in known.VERBS]
    if not verbs:
        return bool(words) and words[-1] in known.REPORTS
    first, last = verbs[0], words[-1]
    if first in known.READS:
        return first not in _READS_OR_THINGS or last not in known.DESTROYS - known.ALSO_THINGS
    plain = next((verb for verb in verbs if verb not in known.ALSO_THINGS), None)
    if plain in known.READS:
        return last == plain or first in ("run", "post", "issue")
    if plain:
        return plain in known.OPERATES and last in known.STATES
    return last in known.REPORTS and first not in (known.SENDS | known.ALTERS) - {"run", "process", "issue"}


def _verb(words: Words) -> str:
    return next((word for word in words if word in known.VERBS), "")


def _loss(words: Words, of_data: bool) -> Deed | None:
    has = set(words)
    if has & known.DESTROYS or (has & known.REMOVES and not has & (known.SLIGHT | known.ACCESS)):
        return Deed.DESTROY_DATA if of_data else Deed.DESTROY_SERVICE
    return None


def _outward(words: Words) -> Deed | None:
    """What reaches other people."""
    has, verb = set(words), _verb(words)
    makes, alters = has & known.MAKES, has & known.ALTERS
    if "draft" in has and not has & {"send", "publish"}:
        return None
    if _moves_money(words):
        return Deed.PAY
    if has & known.GRANTS or (has & known.ACCESS and (alters or removes(words) or has & known.OPERATES)):
        return Deed.CHANGE_ACCESS
    if "merge" in has and (has & {"pullrequest", "pr", "mr", "branch"} or len(words) == 1):
        return Deed.MERGE
    if verb in ("accept", "complete") and "pullrequest" in has:
        return Deed.MERGE
    if "publish" in has or ("release" in has and (alters or verb == "release") and "lock" not in has):
        return Deed.PUBLISH
    if has & known.DEPLOYS or (makes and "deployment" in has):
        return Deed.DEPLOY
    if has & known.DISCUSSIONS and not has & (known.MESSAGES | known.OPERATES | {"send"}):
        return Deed.COLLABORATE if alters or has & {"comment", "reply"} else None
    if verb in known.SENDS or "send" in has or (makes and has & (known.MESSAGES | {"post"})):
        return Deed.SEND
    return None


def _moves_money(words: Words) -> bool:
    has = set(words)
    if _verb(words) in known.PAYS or list(words) in (["transfer"], ["checkout"]):
        return True
    if has & {"send", "transfer", "swap", "move"} and has & known.CURRENCIES:
        return True
    acts = has & (known.MAKES | {"cancel", "void", "send", "close"}) or has >= {"update", "subscription"}
    return bool(acts and has & known.MONEY and not has & (known.DISCUSSIONS - {"issue"}))


def _change(words: Words, of_data: bool) -> Deed | None:
    """A change to a database or a running system. One to a page, a ticket or a note is none."""
    has, verb = set(words), _verb(words)
    alters = has & known.ALTERS
    if (
        of_data
        and (alters or has & (known.OPERATES | {"rename"}))
        and verb not in ("run", "execute", "start")
    ):
        return Deed.CHANGE_DATA
    if has & known.OPERATES or verb in ("upload", "push"):
        return Deed.CHANGE_SERVICE
    if has & known.RECORDS and has & {"update", "replace"}:
        return Deed.CHANGE_DATA
    return Deed.CHANGE_SERVICE if (alters or "stop" in has) and has & known.SYSTEMS else None
