"""Other spellings of one command, for which a rule that tightens holds too.

The catalog cannot tell: one of its entries lists all names with the same effects, as `install uninstall`.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence

Words = tuple[str, ...]

_MAX_SPELLINGS = 512
# Programs that take the same words.
_PROGRAMS = (
    "pip, pip3, pip[23].*, uv pip",
    "python, python3, python[23].*",
    "node, nodejs",
    "npx, npm exec, npm x",
    "pnpx, pnpm dlx",
    "bunx, bun x",
    "uvx, uv tool run",
    "yarn, yarnpkg",
    "apt, apt-get",
    "dnf, yum",
    "make, gmake",
    "gradle, gradlew",
    "mvn, mvnw",
    "fly, flyctl",
    "vercel, vc",
    "netlify, ntl",
    "serverless, sls",
    "pytest, py.test",
    "docker compose, docker-compose",
    "bundle, bundler",
)
# For each start of a command, the words that may follow it and mean the same. `>` leads one way only.
_SUBCOMMANDS = {
    "npm": (
        "install, i, add, in, ins, inst, insta, instal, isnt, isnta, isntal, isntall",
        "install > install-test, it",
        "ci, clean-install, ic, install-clean, isntall-clean",
        "uninstall, remove, rm, r, un, unlink",
        "update, up, upgrade, udpate",
        "run, run-script, rum, urn",
        "test, t, tst, run test",
        "start, run start",
        "init, create, innit",
        "link, ln",
        "ls, list",
        "config, c",
        "view, info, show, v",
        "rebuild, rb",
        "owner, author",
        "dist-tag, dist-tags",
        "version, verison",
    ),
    "pnpm": (
        "install, i",
        "install > add",
        "add > install [!-]*, i [!-]*",
        "remove, rm, uninstall, un",
        "update, up, upgrade",
        "run, run-script",
        "test, t, tst, run test",
        "link, ln",
    ),
    "yarn": ("test, run test",),
    "bun": (
        "install, i",
        "add, a",
        "install > add, a",
        "add > install [!-]*, i [!-]*",
        "remove, rm, uninstall",
    ),
    "deno": ("install, i",),
    "cargo": ("build, b", "check, c", "doc, d", "run, r", "test, t", "remove, rm"),
    "gem": ("install, i",),
    "bundle": ("install, i", "exec, e"),
    "composer": (
        "install, i",
        "update, u, upgrade",
        "require, r",
        "remove, rm, uninstall",
        "run-script, run",
    ),
    "conda": ("remove, uninstall", "update, upgrade"),
    "brew": ("uninstall, remove, rm", "list, ls", "update, up", "link, ln"),
    "dnf": ("install, in", "remove, erase, rm", "upgrade, update, up"),
    "rails": (
        "console, c",
        "server, s",
        "generate, g",
        "destroy, d",
        "dbconsole, db",
        "runner, r",
        "test, t",
    ),
    "helm": ("uninstall, delete, del, un", "list, ls"),
    "pulumi": ("up, update", "destroy, down, dn"),
    "terraform": ("destroy, apply -destroy",),
    "git": ("add, stage", "checkout -b, switch -c, switch --create"),
    "git remote": ("remove, rm",),
    "gh pr": ("create, new", "list, ls", "checkout, co"),
    "gh issue": ("create, new", "list, ls"),
    "gh release": ("create, new", "list, ls"),
    "gh repo": ("create, new", "list, ls"),
    "gh secret": ("delete, remove",),
    "docker": (
        *(f"{verb}, container {verb}" for verb in "run exec start stop kill restart create cp logs".split()),
        *(f"{verb}, image {verb}" for verb in "push pull tag save load".split()),
        "rm, container rm, container remove",
        "rmi, image rm, image remove",
        "build, image build, buildx build, builder build",
        "ps, container ls, container ps, container list",
    ),
    "docker volume": ("rm, remove",),
    "docker network": ("rm, remove",),
    "kubectl *": (
        "namespace, namespaces, ns",
        "pod, pods, po",
        "deployment, deployments, deploy",
        "service, services, svc",
        "secret, secrets",
        "configmap, configmaps, cm",
        "node, nodes, no",
        "statefulset, statefulsets, sts",
        "daemonset, daemonsets, ds",
        "ingress, ingresses, ing",
        "job, jobs",
        "cronjob, cronjobs, cj",
        "persistentvolume, persistentvolumes, pv",
        "persistentvolumeclaim, persistentvolumeclaims, pvc",
    ),
}
_FLAGS = {
    "git commit": ("--no-verify -n", "--all -a", "--message -m"),
    "git push": ("--force -f", "--delete -d", "--set-upstream -u"),
    "git add": ("--all -A", "--force -f", "--update -u"),
    "git branch": ("--delete -d", "--force -f"),
    "git checkout": ("--force -f",),
    "git clean": ("--force -f",),
    "git rebase": ("--interactive -i",),
    "git tag": ("--delete -d", "--force -f"),
    "rm": ("--recursive -r -R", "--force -f"),
    "chmod": ("--recursive -R",),
    "chown": ("--recursive -R",),
    "curl": ("--request -X", "--data -d", "--insecure -k", "--upload-file -T", "--form -F"),
    "sed": ("--in-place -i",),
    "npm": ("--global -g", "--save-dev -D", "--force -f"),
    "pnpm": ("--global -g", "--save-dev -D"),
    "bun": ("--global -g",),
    "pip": ("--upgrade -U", "--requirement -r", "--editable -e", "--index-url -i"),
    "docker": ("--force -f", "--all -a"),
    "kubectl": ("--namespace -n", "--all-namespaces -A", "--filename -f"),
    "helm": ("--namespace -n",),
    "gh": ("--repo -R",),
    "terraform": ("-auto-approve --auto-approve", "-destroy --destroy"),
}
_INTERPRETERS = {".sh": "*sh", ".py": "python*", ".js": "node", ".mjs": "node", ".rb": "ruby"}


def spellings_of(words: Words, same_programs: Sequence[str] = ()) -> list[Words]:
    """Of a rule's words, which may be globs. `same_programs` are further rows like those of `_PROGRAMS`."""
    programs = (*_PROGRAMS, *same_programs)
    found = [words, (words[0].lower(), *words[1:]), *_without_folder(words), *_as_script(words)]
    # Programs come last again, so that `apt-get`'s spellings are those of `apt`.
    for step in (programs, _subcommands, _subcommands, _flags, programs):
        for each in list(found):
            found += step(each) if callable(step) else _swapped(each, 0, step)
        found = list(dict.fromkeys(found))[:_MAX_SPELLINGS]
    return found


def _swapped(words: Words, start: int, rows: Sequence[str]) -> Iterator[Words]:
    for row in rows:
        sources, _, targets = row.rpartition(" > ")
        for source in (sources or targets).split(", "):
            end = start + source.count(" ") + 1
            if " ".join(words[start:end]) == source:
                rest = words[end:]
                for target in map(str.split, targets.split(", ")):
                    # That glob stands for a package, which the rule may name itself.
                    named = target[-1] == "[!-]*" and rest[:1] != ("...",)
                    yield (*words[:start], *target[: -1 if named else None], *rest)


def _starts(words: Words, start: str) -> bool:
    wanted = start.split()
    words = ("docker", *words[1:]) if words[0] == "podman" else words
    return len(words) >= len(wanted) and all(a in (b, "*") for a, b in zip(wanted, words, strict=False))


def _subcommands(words: Words) -> Iterator[Words]:
    for start, rows in _SUBCOMMANDS.items():
        if _starts(words, start):
            yield from _swapped(words, start.count(" ") + 1, rows)
    if words in (("yarn", "install"), ("yarn", "install", "...")):
        yield ("yarn",)
    # As in `kubectl delete pod/web`.
    if words[0] == "kubectl" and len(words) > 3 and words[2].isalpha() and not words[3].startswith("-"):
        yield (
            (*words[:2], f"{words[2]}/*", "...")
            if words[3] == "..."
            else (*words[:2], "/".join(words[2:4]), *words[4:])
        )
    # These run a script by its name alone.
    if words[:2] in (("yarn", "run"), ("pnpm", "run"), ("bun", "run")) and words[2:3] not in ((), ("...",)):
        yield (words[0], *words[2:])


def _flags(words: Words) -> Iterator[Words]:
    rows = [row.split() for start, rows in _FLAGS.items() if _starts(words, start) for row in rows]
    choices = [next((row for row in rows if word in row), [word]) for word in words]
    return itertools.islice(itertools.product(*choices), _MAX_SPELLINGS)


def _without_folder(words: Words) -> Iterator[Words]:
    folder, name = posixpath.split(words[0])
    if folder.endswith("bin") and re.search(r"\w", name):
        yield (name, *words[1:])


def _as_script(words: Words) -> Iterator[Words]:
    """`./deploy.sh` is also `bash deploy.sh`, and the other way round."""
    for position, word in enumerate(words[:2]):
        interpreter = _INTERPRETERS.get(posixpath.splitext(word)[1])
        if interpreter and (not position or re.fullmatch(r"(ba|z)?sh|python3?|node|ruby", words[0])):
            for path in (word.removeprefix("./"), "*/" + word.removeprefix("./")):
                yield (path, *words[position + 1 :])
                yield (interpreter, path, *words[position + 1 :])
