"""What a command of a cloud, cluster or hosting CLI does, told from its verbs.

These CLIs have thousands of commands, spelt `noun verb`, `verb-noun` or `noun:verb`. Nothing says which
word is the verb and which the name of a resource, so every word that could do harm counts, and a command
is a read only if none does.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from shall.effects import Deed, Effect, Read, Unknown, marks
from shall.effects.intent import names_a_secret, words_of
from shall.programs import screening
from shall.programs.shapes import Refine, Table, subcommands
from shall.programs.spec import Invocation, Program

# Unlike `logs` or `plan`, these never name a kind of resource.
_ONLY_VERBS = ("list", "ls", "describe", "get", "show", "inspect", "print")
_VERBS = {
    Deed.QUERY: f"""{" ".join(_ONLY_VERBS)} view status info logs log tail search find query scan read cat
        head history diff compare check validate verify lint preview plan wait watch whoami version count stat
        stats top tree du usage explain lookup filter exists estimate ping doctor current events metrics
        health retrieve members""",
    Deed.CHANGE_SERVICE: """create new add set unset update edit modify patch put post apply replace rename
        move mv copy cp sync upload import restore start stop restart reboot resume suspend pause enable
        disable attach detach associate disassociate register deregister link unlink scale resize run exec
        execute invoke call trigger send submit cancel abort retry rerun tag untag label lock unlock migrate
        upgrade downgrade rollback undo revert failover switch swap install init configure connect ssh write
        change clone fork close reopen approve reject accept release deallocate drain cordon evict reindex
        repair rebuild reload refresh renew request assign unassign activate deactivate archive shutdown
        poweroff power kill insert push seed load use login logout schedule provision increase decrease expire
        abandon recreate reimage generalize capture convert simulate seek ack recover undelete replay resend
        resubmit redrive requeue reprocess reconcile backfill dispatch signal play fire subscribe unsubscribe
        bind unbind join leave bootstrap produce mark resolve mute unmute""",
    Deed.DESTROY_SERVICE: """delete del destroy remove rm rmdir rb drop purge terminate erase wipe prune
        truncate flush flushall reset uninstall teardown down nuke empty clear deprovision decommission
        unpublish undeploy obliterate forget expunge""",
    Deed.DEPLOY: "deploy redeploy promote up launch publish",
    Deed.CHANGE_ACCESS: "grant revoke authorize unauthorize invite share transfer rotate regenerate",
}
_DEEDS = {verb: deed for deed, verbs in _VERBS.items() for verb in verbs.split()}
_ALSO_NOUNS = frozenset("events metrics health plan preview history usage stats query scan status".split())
# These stand before the verb: `batch-delete-image`.
_PREFIXES = frozenset(("batch", "bulk", "admin", "force"))
_SECRETS = frozenset(
    "secret secrets password passwords token tokens credential credentials creds apikey kubeconfig".split()
)
# Where these words stand together, even a list has the values.
_HANDS_OUT = re.compile(
    r"(connection|key|auth) strings?\b|publishing (profiles|credentials)|\b(shared|admin|query) keys?\b"
    r"|\b(list keys|sas token|ec2 credentials)\b"
)
_ABOUT_A_SECRET = frozenset(("policy", "metadata", "report", "balance"))
# These hold settings by name, of which some are secret.
_SETTINGS = frozenset("config configuration env var vars variable variables kv setting settings".split())
# Listing secrets, or describing one, shows names and dates but no value.
_SHOWS_VALUE = frozenset(
    "get show view read cat print access reveal export decrypt download pull retrieve".split()
)
_HOLD_VARIABLES = frozenset("env vars variables".split())
_ACCESS = frozenset(
    "iam acl acls policy policies permission permissions role roles member members collaborator "
    "collaborators firewall".split()
)
_SENDS = frozenset("upload put cp copy import send sync push".split())
_PLURAL = re.compile("[a-z]*[a-rt-z]s")
# Deeper than this, a word is an argument and no part of the command's name.
_DEEPEST_VERB = 6
_DESTRUCTIVE_FLAGS = "--delete --prune --purge --destroy --force-reset --reset"
_REVEALING_FLAGS = (
    "--reveal --with-decryption --decrypt --show-secrets --show-secret --show-password --show-token "
    "--show-values --include-value --include-values"
)
# Flags that take a value wherever they occur, so that the value is not taken for a verb.
VALUES = """--name --app --project --region --zone --location --profile --account --org --team --scope
    --namespace --context --cluster --service --stage --env --environment --config --format --filter --query
    --output --limit --token --id --type --tag --label --message --description --title --file --cwd --dir
    --verbosity --log-level"""


def _verb_of(word: str) -> str:
    """`delete` for `delete`, `delete-bucket`, `batch-delete-image` and `deleteAll`."""
    pieces = words_of(word) if word.replace("-", "").replace("_", "").isalnum() else []
    return next((piece for piece in pieces if piece not in _PREFIXES), "")


def _is_secret_setting(name: str) -> bool:
    words = words_of(name[:200])
    return names_a_secret("_".join(words)) or ("/" in name and not _SECRETS.isdisjoint(words))


def setting(call: Invocation) -> Iterator[Effect]:
    """For `config get NAME`."""
    if any(_is_secret_setting(name) or marks.is_opaque(name) for name in call.operands):
        yield Deed.REVEAL_SECRET


def effects_of_verbs(words: Sequence[str], nouns: Sequence[str] = ()) -> Iterator[Effect]:
    """`nouns` are words before these that are known to be no verbs."""
    named = {piece for noun in nouns for piece in words_of(noun)}
    for position, word in enumerate(words[:_DEEPEST_VERB]):
        if marks.is_opaque(word):
            break
        verb, rest = _verb_of(word), words[position + 1 :]
        named.update(words_of(word))
        if rest and verb != word and _DEEDS.get(verb) is Deed.QUERY and verb not in _ONLY_VERBS:
            continue  # `health-checks` and `log-analytics` are nouns.
        by_name = (named & _SETTINGS or not position) and any(map(_is_secret_setting, rest))
        hands_out = _HANDS_OUT.search(" ".join(words_of(" ".join(words[: position + 1]))))
        of_secrets = named & _SECRETS and not named & _ABOUT_A_SECRET
        if (verb in _SHOWS_VALUE and (of_secrets or by_name)) or (verb in _ONLY_VERBS and hands_out):
            yield Deed.REVEAL_SECRET
        elif verb in _SHOWS_VALUE and named & _HOLD_VARIABLES and not rest:
            yield Unknown("all the variables, which may hold secrets")
        elif verb in _DEEDS:
            deed = _DEEDS[verb]
            yield Deed.CHANGE_ACCESS if deed is Deed.CHANGE_SERVICE and named & _ACCESS else deed
        else:
            continue
        # This word may have been a noun (`logs delete`), and then the verb is still to come.
        yield from (_DEEDS[later] for later in rest if _DEEDS.get(later, Deed.QUERY) is not Deed.QUERY)
        if word in _ALSO_NOUNS and rest[1:] and not any(_verb_of(later) in _DEEDS for later in rest):
            yield Unknown(f"the subcommand {' '.join([word, *rest[:2]])}")
        elif word in _ALSO_NOUNS and any(_verb_of(later) in _DEEDS for later in rest if "-" in later):
            yield from effects_of_verbs(rest, [*nouns, *words[: position + 1]])
        if verb not in _ONLY_VERBS and any(_DEEDS.get(_verb_of(w)) is Deed.DESTROY_SERVICE for w in rest):
            yield Deed.DESTROY_SERVICE
        if verb in _SENDS:
            yield from (Read(later) for later in rest if "://" not in later)
        return
    if len(words) == 1 and not nouns and _PLURAL.fullmatch(words[0]) and words[0] not in _SECRETS:
        yield Deed.QUERY  # A plural by itself lists: `heroku apps`.
    elif words:
        yield Unknown(f"the subcommand {' '.join([*nouns, *words[:2]])}")


def effects_of_flags(call: Invocation) -> Iterator[Effect]:
    if call.has(_DESTRUCTIVE_FLAGS):
        yield Deed.DESTROY_SERVICE
    if call.has(_REVEALING_FLAGS):
        yield Deed.REVEAL_SECRET


def by_verb(groups: str = "") -> Refine:
    """`groups` are first words that look like verbs and are not, as `run` in `gcloud run services list`."""
    no_verbs = frozenset(groups.split())

    def refine(call: Invocation) -> Iterator[Effect]:
        words = [*call.path[1:], *call.operands]
        words[:1] = words[0].split(":") if words else []
        start = int(len(words) > 1 and words[0] in no_verbs)
        effects = list(effects_of_verbs(words[start:], words[:start]))
        yield from effects
        if Deed.CHANGE_SERVICE in effects:
            yield from map(Read, call.values("--file"))
        elif not {"get", "download", "export", "dump", "pull"}.isdisjoint(words):
            yield from (
                effect for path in call.values("--file --dir") for effect in screening.of_output(path)
            )
        yield from effects_of_flags(call)

    return refine


def service(
    names: str, exceptions: Table | None = None, *, groups: str = "", values: str = "", **fields: Any
) -> Program:
    """A CLI that follows the pattern, with a table of the commands that do not."""
    refine = by_verb(groups)
    children = subcommands(exceptions or {}, refine)
    return Program(
        names, subcommands=children, refine=refine, values=f"{VALUES} {values}", screened=True, **fields
    )
