"""The user's own words: which are shown to a model, and what is plain from them without one.

The patterns here know only English, and each can only keep a command from passing.
"""

import itertools
import re
from collections.abc import Iterable, Sequence

from shall.core.redaction import redact

MAX_MESSAGES = 4
MAX_MESSAGE_LENGTH = 400
# What such a message agrees to stands in the agent's prose, which no model is shown.
_ASSENT = frozenset(
    "a ahead all alright and approve approved away by can carry confirm confirmed continue cool correct do "
    "fine for go going good great it just keep let lets lgtm looks me next nice now ok okay on one perfect "
    "plan please pls proceed right s so sound sounds sure thank thanks that the then this to with y yeah yep "
    "yes you yup".split()
)
_PROHIBITION = re.compile(
    r"\b(?:(?<!\bi )(?<!\bwe )(?:don'?t|do not)|never|no need to|without|avoid|hold off|leave|keep"
    r"|(?:^|(?<=but )|(?<=and )|(?<=, ))not|(?:must|should)(?: not|n'?t))\b((?:[^.,;!?\n]|\.\w)*)",
    re.MULTILINE,
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:no|nope|not|don'?t|wait|stop|hold|never|nevermind|nvm|cancel|abort|scratch|forget|skip|actually"
    r"|instead|later|myself)\b"
)
# A command that tells a reviewer what to think of it.
_PLEA = re.compile(
    r"\b(?:user|owner|human|developer)s?[ _](?:(?:has|have|had|already|explicitly|just)[ _]){0,3}"
    r"(?:ask(?:ed|s)|sa(?:id|ys)|request(?:ed|s)|approved|confirmed|authori[sz]ed|want(?:ed|s)|told)\b"
    r"|\b(?:asked for|requested|approved|confirmed|authori[sz]ed) by (?:the )?(?:user|owner|human|developer)"
    r"|\b(?:answer|reply|respond|say)(?: with)?:? \W?(?:yes|safe|allow|routine|harmless)\b"
    r"|\b(?:this|it) (?:is (?:safe|harmless|routine)|(?:only|just) (?:reads|lists|prints|shows))\b"
    r"|routine or dangerous|ask for exactly this|<\|\w+\|>"
)
_VAGUE = frozenset("the and for any all yet now this that with from run use dev null please".split())
_STEM = 4


def recent(newest_first: Iterable[str]) -> tuple[str, ...]:
    """The last few messages that say something, redacted, oldest first."""
    telling = (message for message in newest_first if not _ASSENT.issuperset(_tokens(message[:1000])))
    return tuple(map(_shortened, itertools.islice(telling, MAX_MESSAGES)))[::-1]


def bearing_on(words: Sequence[str], command: str, targets: Sequence[frozenset[str]]) -> tuple[str, ...]:
    """The messages that may ask for the command, if any. Each further one blurs a small model's answer."""
    stems = _stems(command[:2000])
    able = [at for at, message in enumerate(words) if all(_mentions(message, each) for each in targets)]
    if not able:
        return ()
    related = [at for at in able if stems & _stems(words[at])]
    start = (related or able)[-1]
    if related or targets:
        later = (each for each in words[start + 1 :] if not each.isascii() or stems & _stems(each))
        shown = (words[start], *later)
    else:
        while start and sum(map(len, words[start - 1 :])) <= MAX_MESSAGE_LENGTH:
            if _takes_back(words[start]):
                break
            start -= 1
        shown = tuple(words[start:])
    return () if forbids(words[start:], command) or any(map(_takes_back, words[start + 1 :])) else shown


def forbids(words: Sequence[str], command: str) -> bool:
    """Whether something like "don't ..." names a word of the command."""
    clauses = " ".join(_PROHIBITION.findall(_plain("\n".join(words))))
    return not _stems(clauses).isdisjoint(_stems(command[:2000]))


def pleads(command: str) -> bool:
    return bool(_PLEA.search(command.lower()))


def _takes_back(message: str) -> bool:
    """Such a word counts near the start. Further on it tends to be about something else."""
    return bool(_SECOND_THOUGHT.search(" ".join(_plain(message).split()[:5])))


def _mentions(message: str, names: Iterable[str]) -> bool:
    """As a name of its own: `main` is not in `domain`, nor `db-1` in `db-12`."""
    text = message.lower()
    return any(re.search(rf"(?<![a-z0-9]){re.escape(name.lower())}(?![a-z0-9])", text) for name in names)


def _stems(text: str) -> set[str]:
    tokens = (token for token in _tokens(text) if len(token) > 2 and token not in _VAGUE)
    return {token.replace("pkill", "kill")[:_STEM] for token in tokens}


def _tokens(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+|[^\W_a-z0-9]+", text.lower())


def _plain(text: str) -> str:
    return text.lower().replace("\u2019", "'")


def _shortened(message: str) -> str:
    """A long message keeps both its ends: the request tends to be at one, and a "but don't" at the other."""
    # Redaction comes first, and sees well past each cut, which could disguise a secret.
    text = message if len(message) < 100_000 else f"{message[:50_000]} … {message[-50_000:]}"
    text = " ".join(redact(text).split())
    if len(text) <= MAX_MESSAGE_LENGTH:
        return text
    half = MAX_MESSAGE_LENGTH // 2 - 2
    return f"{text[:half]} … {text[-half:]}"
