"""No description may raise, whatever words it is given."""

import random
from typing import get_args

from shall.effects import Deed, Effect, marks
from shall.programs import catalog
from shall.programs.flags import effects_of
from shall.programs.parsing import Parse

ODD_WORDS = ["", "-", "--", ".", "/", ":", "=", "@", "a", "0", "v2", "a.b/", "a:b", "x=y", marks.UNKNOWN]


def commands(program, path, flags):
    listed = " ".join([program.switches, program.values, *program.options, *program.when])
    flags = [*flags, *listed.split()]
    yield path, flags
    for child in program.subcommands:
        yield from commands(child, [*path, child.names.split()[0]], flags)


def test_every_command_has_effects_for_any_words():
    generator, kinds = random.Random(3), get_args(Effect)
    for program in catalog.all_programs():
        for path, flags in commands(program, program.names.split()[:1], []):
            for count in (0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6):
                pools = generator.choices([ODD_WORDS, flags or ODD_WORDS], k=count)
                words = [*path, *map(generator.choice, pools)]
                effects = effects_of(program, words, generator.choice([None, "", "\n", marks.UNKNOWN]))
                assert all(isinstance(effect, kinds) for effect in effects), words


def test_unlisted_flags_give_a_bounded_number_of_readings(monkeypatch):
    readings = []
    read = Parse.read
    monkeypatch.setattr(Parse, "read", lambda parse, words: readings.append(read(parse, words)))
    flags = [word for number in range(500) for word in (f"--a{number}", "b")]
    effects = effects_of(catalog.find("rclone"), ["rclone", "sync", "a", "web:a", *flags])
    assert Deed.DESTROY_SERVICE in effects
    assert len(readings) <= 14
