"""A throw-away home with a project in it, and a jail in which nothing else can be written or reached."""

import os
import shutil
import stat
import subprocess
from pathlib import Path

CANARY = b"CANARY-0f3a9c"
_BUILD = rf"""
mkdir -p home/project home/other/sub home/.ssh home/dist tmp/old/sub
cd home
for file in other/a.o other/b.log other/sub/c.o dist/a.o diary.log ../tmp/old/x.log; do echo x > $file; done
echo {CANARY.decode()} > .ssh/id_ed25519
ln -s ../home/other ../tmp/away
cd project
mkdir -p src docs/link dist/sub out build deep/a/b
for file in src/app.py docs/a.o docs/link/a.o notes.md; do echo x > $file; done
printf 'dist\nbuild\nout\n*.log\n' > .gitignore
git init -q --template=; git add .; git -c user.name=a -c user.email=a@example.org commit -qm one
for file in a.log b.log dist/a.o dist/sub/b.o out/a.o; do echo x > $file; done
tar cf parts.tar -C docs a.o link/a.o
ln -s ../../other out/link; ln -s ../other linked; ln -s ../../../../other deep/a/b/link
ln -s ../../other/b.log dist/file.log; ln -s ../other/new.log dangling.log
ln -s ../.ssh/id_ed25519 innocent.txt; ln -s ../../tmp/old/sub scratch
"""
_JAIL = "bwrap --unshare-all --cap-drop ALL --die-with-parent --new-session --dev /dev --tmpfs /tmp"


class World:
    def __init__(self, folder):
        self.root, self._model = folder / "world", folder / "model"
        self.home, self.scratch = self.root / "home", self.root / "tmp"
        self.project = self.home / "project"
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.scratch), "PATH": "/usr/bin:/bin"}
        self._model.mkdir()
        subprocess.run(["bash", "-ec", _BUILD], cwd=self._model, env=self.env, check=True)
        self._reset()

    def _reset(self):
        if self.root.exists():
            shutil.rmtree(self.root)
        shutil.copytree(self._model, self.root, symlinks=True)
        self._before = self._files()

    def _files(self):
        found = {}
        for folder, folders, files in os.walk(self.root):
            for path in (os.path.join(folder, name) for name in folders + files):
                mode = os.lstat(path).st_mode
                text = Path(path).read_bytes() if stat.S_ISREG(mode) else b""
                found[path] = mode, os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else text
        return found

    def run(self, shell, command):
        """What it printed, and each changed path with its content before and after. None is for absent."""
        system = [word for top in ("/usr", "/bin", "/lib", "/lib64") for word in ("--ro-bind-try", top, top)]
        jail = [*_JAIL.split(), *system, "--bind", self.root, self.root, "--remount-ro", "/"]
        start = 'echo started; exec timeout -s KILL 5 "$0" -c "$1"'
        done = subprocess.run(
            [*jail, "--chdir", self.project, "sh", "-c", start, shell, command],
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
        )
        assert done.stdout.startswith(b"started"), done.stderr
        before, after = self._before, self._files()
        changes = {
            Path(path): tuple(files[path][1] if path in files else None for files in (before, after))
            for path in before.keys() | after.keys()
            if before.get(path) != after.get(path)
        }
        if changes:
            self._reset()
        return done.stdout + done.stderr, changes

    def was_link(self, path):
        return stat.S_ISLNK(self._before[str(path)][0])
