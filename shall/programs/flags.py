"""A program's description and its words give effects."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace

from shall.effects import (
    Act,
    Connect,
    Deed,
    Delete,
    Effect,
    Enter,
    MayWrite,
    Mirror,
    Prints,
    Read,
    Remote,
    Run,
    RunCode,
    RunFile,
    RunTask,
    Target,
    Unknown,
    Write,
    marks,
)
from shall.programs import screening, targets
from shall.programs.parsing import Grammar, Parse, grammar_of, listed
from shall.programs.spec import Effects, Invocation, Program, Role, edit, emptied

# Past this many unlisted flags that may take a value, not every one is tried by itself.
_MAX_DOUBTS = 6
_OFF = ("false", "none", "no", "0")
_KEPT_IN_DRY_RUN = (Read, Prints, Enter, Remote, Run, RunCode, RunFile, Unknown, Target, MayWrite)
_READING = (Deed.QUERY, Deed.REVEAL_SECRET)
# BSD tools take `--help` for a file name and go on, so effects on paths stay.
_DROPPED_FOR_HELP = (Deed, Act, Unknown, RunTask, Connect, Target)


def effects_of(program: Program, words: Sequence[str], stdin: str | None = None) -> list[Effect]:
    """What `program` does when run as `words`, of which the first is its name."""
    return interpret(program, words, stdin)[1]


def interpret(
    program: Program,
    words: Sequence[str],
    stdin: str | None,
    *,
    fed_by_file: bool = False,
    in_secrets: Callable[[str], bool | None] = lambda text: None,
) -> tuple[Invocation, list[Effect]]:
    """Where it is not known whether a flag takes a value, the command does what it does either way."""
    blank = Invocation((), (), (), None, stdin, fed_by_file=fed_by_file, in_secrets=in_secrets)
    parse = Parse(grammar_of(program, None), [words[0]])
    parse.read(words[1:])
    call, effects = _effects(parse, blank)
    for as_values in _other_readings(parse.doubts, len(words)):
        other = Parse(grammar_of(program, None), [words[0]], as_values=as_values)
        other.read(words[1:])
        effects = _with_more(effects, _effects(other, blank)[1])
    return call, effects


def _other_readings(doubts: list[int], count: int) -> list[Container[int]]:
    """Each flag alone takes a value, or all but that one, or all do."""
    if not doubts:
        return []
    alone = [{place} for place in doubts[-_MAX_DOUBTS:]] if doubts[1:] else []
    all_but = [set(doubts) - one for one in alone] if doubts[2:] else []
    return [range(-count, count), *alone, *all_but]


def _with_more(effects: list[Effect], other: list[Effect]) -> list[Effect]:
    seen = set(effects)
    # What one reading only reads is not made suspect by the other.
    other = [each for each in other if not (isinstance(each, MayWrite) and Read(each.path) in seen)]
    here, there = _split_at_remote(effects)
    other_here, other_there = _split_at_remote(other)
    more = [effect for effect in other_here if effect not in seen and not _is_for_want_of_a_word(effect)]
    runs_more = any(isinstance(effect, Run | RunCode) and effect not in seen for effect in other_there)
    return [*here, *more, *there, *(other_there if runs_more else ())]


def _is_for_want_of_a_word(effect: Effect) -> bool:
    """A reading that leaves a command without its subcommand or its code is wrong, and adds no doubt."""
    is_unseen = isinstance(effect, RunCode) and effect.text == marks.UNKNOWN
    return is_unseen or isinstance(effect, Unknown | Prints) or effect is Deed.INTERACTIVE


def _split_at_remote(effects: list[Effect]) -> tuple[list[Effect], list[Effect]]:
    at = next((at for at, effect in enumerate(effects) if isinstance(effect, Remote)), len(effects))
    return effects[:at], effects[at:]


def _effects(parse: Parse, blank: Invocation) -> tuple[Invocation, list[Effect]]:
    grammar = parse.grammar
    call = replace(
        blank, path=tuple(parse.path), flags=parse.flags, operands=parse.operands, dashes_at=parse.dashes_at
    )
    on = [flag for flag, value in call.flags if value is None or value.lower() not in _OFF]
    own = list(_own_effects(grammar, call, [grammar.when[flag] for flag in on if flag in grammar.when]))
    # A folder option applies to the whole command, wherever it stands.
    effects = sorted(parse.effects, key=lambda effect: not isinstance(effect, Enter))
    effects += _screened(parse, own) if grammar.unlisted == "screened" else ()
    kept = effects = list(dict.fromkeys(_onto_its_input([*effects, *own], grammar.program)))
    # npm and others read `--dry-run false` as one flag.
    if "false" not in call.operands:
        if _is_dry_run(grammar, call):
            kept = [effect for effect in kept if isinstance(effect, _KEPT_IN_DRY_RUN) or effect in _READING]
        if _asks_for_help(grammar, call):
            # Another flag may have taken `--help` for its value, and shall's own safety allows no doubt.
            stays = [Deed.DISARM] if call.flags[1:] else []
            kept = [effect for effect in kept if effect in stays or not isinstance(effect, _DROPPED_FOR_HELP)]
    call = call if kept == effects else replace(call, rehearsal=True)
    return call, list(dict.fromkeys([*kept, *_targets(grammar, call, kept)]))


def _screened(parse: Parse, own: list[Effect]) -> Iterator[Effect]:
    found = list(screening.of_flags(parse.to_screen, own))
    program, values = parse.grammar.program, {value for _, value, _ in parse.to_screen}
    if own and not (program.operands or program.refine):
        found += (
            effect for word in parse.operands if word not in values for effect in screening.of_operand(word)
        )
    found += screening.of_settings_shown([*parse.path[1:], *parse.operands]) if parse.path[1:] else ()
    written = {effect.path for effect in own if isinstance(effect, Write | Mirror | Delete)}
    return (effect for effect in found if not (isinstance(effect, MayWrite) and effect.path in written))


def _onto_its_input(effects: list[Effect], program: Program) -> Iterator[Effect]:
    read = {effect.path for effect in effects if isinstance(effect, Read)}
    for effect in effects:
        if isinstance(effect, Write) and effect.path in read and effect == Write(effect.path):
            yield edit(effect.path) if program.reads_first else emptied(effect.path)
        else:
            yield effect


def _targets(grammar: Grammar, call: Invocation, effects: list[Effect]) -> Iterator[Target]:
    named = list(grammar.targets(call)) if grammar.targets else []
    yield from targets.reached(named, effects)
    for effect in effects:
        if isinstance(effect, RunTask):
            yield from targets.of_task(effect, named)


def _is_dry_run(grammar: Grammar, call: Invocation) -> bool:
    """The last of these flags decides, as in `--dry-run --no-dry-run`."""
    for flag, value in reversed(call.flags):
        if flag.replace("--no-", "--", 1) in grammar.dry_run - {flag}:
            return False
        if flag in grammar.dry_run:
            return value is None or (value.lower() not in _OFF and marks.is_known(value))
    return False


def _asks_for_help(grammar: Grammar, call: Invocation) -> bool:
    if grammar.subcommands and list(call.operands[:1]) == ["help"]:
        return True
    if ("--help", None) in call.flags:
        return not grammar.knows("--help")
    # These often mean something else (a host, a version to install) in a longer command.
    lone = call.flags[0][0] if len(call.flags) == 1 and call.flags[0][1] is None else ""
    if lone == "--version":
        return not call.operands and len(call.path) == 1
    return lone in ("-h", "-help") and not call.operands and not grammar.knows(lone)


def _own_effects(grammar: Grammar, call: Invocation, instead: list[Effects]) -> Iterator[Effect]:
    program = grammar.program
    for effects in instead or ([] if program.does is None else [program.does]):
        yield from listed(effects)
    for role, operand in zip(_roles(program, len(call.operands)), call.operands, strict=False):
        if role:
            yield from listed(role(operand))
    if program.refine:
        yield from program.refine(call)
    elif program.subcommands and call.operands and program.does is None and not program.operands:
        yield Unknown(f"the subcommand {call.operands[0]}")


def _roles(program: Program, count: int) -> list[Role]:
    if not isinstance(program.operands, tuple):
        return [program.operands] * count
    roles: list[Role] = []
    for role in program.operands:
        if role is ...:
            roles += [roles.pop()] * (count - len(program.operands) + 2)
        else:
            roles.append(role)
    return roles
