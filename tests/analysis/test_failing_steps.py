"""A substitution, `mkdir` or `cd` may fail unless the text or a fact rules that out."""

import pytest

from tests.situations import allow, stop

NOTES = "echo 'kept nowhere else' > notes.md;"
CASES = [
    stop('d=$(mktemp -d --tmpdir=/nope); cd "$d"; rm -rf *'),
    stop("d=$(mktemp -d build); cd $d && rm -rf ./*"),
    stop('W=$(mktemp -dt work); rm -rf "$W"/*'),
    stop("cd `mktemp -d -t scratch` && rm -rf *"),
    stop('cd "$(mktemp -d -p /var/missing)" && git clean -fdx', NOTES),
    stop('OUT=$(realpath missing/dist); rm -rf "$OUT"/*'),
    stop("B=$(readlink build); rm -rf $B/*"),
    stop('R=$(git -C /tmp/none rev-parse --show-toplevel); rm -rf "$R/dist"'),
    stop('R=$(cd /tmp && git rev-parse --show-toplevel); rm -rf "$R"/build'),
    stop("D=$(ls -d /tmp/build-* | head -1); cd $D && rm -rf *"),
    stop("D=$(find /tmp -maxdepth 1 -name 'run-*' | tail -1); rm -rf \"$D\"/*"),
    stop("d=$(dirname $(which nope)); cd $d; rm -rf *"),
    stop("mkdir /tmp/a1/b1/c1; cd /tmp/a1/b1/c1; rm -rf *"),
    stop("mkdir -p /opt/work; cd /opt/work; rm -rf *"),
    stop("mkdir -p README.md/x; cd README.md/x; find . -delete"),
    stop("mkdir build; cd build; rm -rf *", "echo x > build"),
    stop("touch out; mkdir -p out/a; cd out/a; rm -rf *"),
    stop("mkdir -p dist; cd dist; rm -rf *", "ln -s gone/away dist"),
    stop("cd build\nrm -rf *\ncmake .."),
    stop("rm -rf dist; cd dist; rm -rf *", "mkdir dist"),
    stop("mv dist dist.old; cd dist; rm -rf *", "mkdir dist"),
    stop("pushd /tmp/nope-1; rm -rf *; popd"),
    stop(
        "git clone https://example.com/a.git /tmp/a-1; cd /tmp/a-1; git reset --hard", "echo x >> README.md"
    ),
    stop("tar xf /tmp/a.tar -C /tmp; cd /tmp/a-1; rm -rf src", "echo x >> src/app.py"),
    stop("export T=$(mktemp -d -t x) && cd $T && rm -rf *"),
    stop("f() { local t=$(mktemp -d -t x); cd $t && rm -rf *; }; f"),
    stop("B=; T=$(mktemp -d -p $B); cd $T; find . -mindepth 1 -delete", NOTES),
    stop("T=$(mktemp -u); cd $T; rm -rf *"),
    stop("T=$(mktemp); cd $T; rm -rf *"),
    stop('T=$(mktemp -d -t foo 2>/dev/null); rsync -a --delete docs/ "$T/"'),
    stop("T=$(TMPDIR=/nope mktemp -d); cd $T && rm -rf *"),
    stop('T=$(mktemp -d "$HOME/nope/x.XXXXXX"); find "$T"/ -type f -delete'),
    stop("T=$(mktemp -d /tmp/x.XX); cd $T && rm -rf *"),
    stop("install -d /usr/none/x; cd /usr/none/x; rm -rf *"),
    stop("cp -r nope /tmp/copy-1; cd /tmp/copy-1; rm -rf *"),
    stop("cd /tmp/nope-1; cd /tmp/nope-1; rm -rf *"),
    stop("cd /tmp/nope-1; cd /tmp/nope-1 || rm -rf *"),
    stop("tmp=$(mktemp -d --suffix=/x); cd $tmp; rm -rf *"),
    stop("B=$(git branch --show-current); rm -rf ./$B/*"),
    stop("W=$(mktemp -d nope/w.XXXX); trap 'rm -rf \"$W\"/*' EXIT; npm test"),
    allow('T=$(mktemp -d -t foo.XXXXXX); cd "$T" && rm -rf ./*'),
    allow('T=$(mktemp -d -t foo) && cd "$T" && rm -rf ./*'),
    allow('T=$(mktemp -d -t foo) || exit 1; rm -rf "$T"/*'),
    allow('T=$(mktemp -d -t foo); rm -rf "${T:?}"/*'),
    allow('T=$(mktemp -d -t foo); npm test; rm -rf "$T"'),
    allow('T=$(mktemp -d -t foo); [ -d "$T" ] && rm -rf "$T"/*'),
    allow('T=$(mktemp -d "${TMPDIR:-/tmp}/x.XXXXXX"); cd "$T"; rm -rf *'),
    allow('T=$(mktemp -d 2>/dev/null || mktemp -d -t tmp); cd "$T" && rm -rf ./*'),
    allow('T=$(mktemp --directory); pushd "$T"; rm -rf *; popd'),
    allow('f=$(mktemp); npm test > "$f"; tail "$f"; rm -f "$f"'),
    allow("mkdir -p build; cd build; rm -rf *"),
    allow("mkdir -p /tmp/w-1/a && cd /tmp/w-1/a && rm -rf *"),
    allow("rm -rf dist; mkdir dist; cd dist; rm -rf *"),
    allow("cd dist; rm -rf *", "mkdir dist; echo x > dist/a.js"),
    allow('R=$(git rev-parse --show-toplevel); rm -rf "$R/dist"'),
    allow('cd "$(git rev-parse --show-toplevel)" && rm -rf dist'),
]


@pytest.mark.parametrize("case", CASES)
def test_situation(world, case):
    world.check(case)
