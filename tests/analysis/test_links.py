"""What a glob or a search reaches through the symlinks that it meets."""

import pytest

from tests.situations import allow, stop

OTHER = "mkdir -p dist ../other/cache; echo x > ../other/a.o; echo x > ../other/cache/b.log;"
LINK = OTHER + "ln -s ../../other dist/link"
PACKAGE = OTHER + "mkdir node_modules; ln -s ../../other node_modules/lib"
CASES = [
    stop("rm -rf node_modules/*/", PACKAGE),
    stop("rm -rf node_modules/lib/", PACKAGE),
    stop("rm -rf node_modules/*/cache", PACKAGE),
    stop("rm -rf dist/*/*", LINK),
    stop("rm -f dist/**/*.o", LINK),
    stop("rm -r dist/l*/.", LINK),
    stop("cd dist && rm -rf */", LINK),
    stop('for d in dist/*/; do rm -rf "$d"; done', LINK),
    stop('for d in dist/*; do rm -rf "$d"/*; done', LINK),
    stop('for d in dist/*; do (cd "$d" && rm -f *.o); done', LINK),
    stop("ls -d dist/*/ | xargs rm -rf", LINK),
    stop("find -L dist -type f -delete", LINK),
    stop("find dist -follow -name '*.log' -delete", LINK),
    stop("find -L . -name '*.log' -exec rm {} +", LINK),
    stop("find -L . -name '*.o' -print0 | xargs -0 rm -f", LINK),
    stop("find dist/*/ -name '*.o' -delete", LINK),
    stop("find -H dist/link -name '*.o' -delete", LINK),
    stop("find -H dist/* -name '*.o' -delete", LINK),
    stop("find dist/link/ -mindepth 1 -delete", LINK),
    stop("fd -L -e o -x rm", LINK),
    stop("fd --follow -I -e log . dist -X rm", LINK),
    stop("rg -L --files -g '*.o' dist | xargs rm", LINK),
    stop("grep -Rl x dist | xargs sed -i s/x/y/", LINK),
    stop("chmod -R 600 dist/*/", LINK),
    stop("chmod -RL 600 dist", LINK),
    stop("chown -RL nobody dist", LINK),
    stop("rsync -a --delete docs/ dist/link/", LINK),
    stop("rsync -aK --delete docs/ dist/", LINK + "; mkdir docs/link"),
    stop("truncate -s 0 dist/*/a.o", LINK),
    stop("shred -u dist/*/*.o", LINK),
    stop("npx rimraf dist/*/*", LINK),
    stop("mv dist/*/* /tmp/", LINK),
    stop("ln -s ../../other dist/new && rm -rf dist/*/", OTHER),
    stop("python3 -c \"import glob, os; [os.remove(f) for f in glob.glob('dist/*/*.o')]\"", LINK),
    stop("find dist -type l -exec rm -rf {}/ \\;", LINK),
    stop("find dist -maxdepth 1 -exec sh -c 'rm -rf \"$1\"/*' _ {} \\;", LINK),
    stop("tar cf /tmp/a.tar -h --remove-files dist", LINK),
    stop("rsync -aL --remove-source-files dist/ /tmp/x/", LINK),
    stop("zip -rm /tmp/a.zip dist", LINK),
    stop("rm -f dist/***/*.o", LINK, env={"SHELL": "/bin/zsh"}),
    stop("cd dist/link/.. && rm -rf ../../other", LINK),
    stop("cd -P dist/link/.. && rm -rf other", LINK),
    stop("set -P; cd dist/link/.. && rm -rf other", LINK),
    allow("cd dist/link/.. && rm -rf other", LINK),
    allow("zip -rm /tmp/a.zip dist", OTHER),
    allow("find dist -type l -delete", LINK),
    allow("rm -rf dist", LINK),
    allow("rm -rf dist/*", LINK),
    allow("rm dist/link", LINK),
    stop("rsync -a / copy; rm -rf copy/*/* /srv", says="/srv"),
    allow("rm -rf node_modules", PACKAGE),
    allow("find . -name '*.o' -delete", LINK),
    allow("find -L . -name '*.o'", LINK),
    allow("find -L . -name '*.o' -delete", OTHER),
    allow("rm -rf dist/*/", "mkdir -p dist/a dist/b; ln -s a dist/latest"),
    allow("grep -rl x dist | xargs sed -i s/x/y/", LINK),
]


@pytest.mark.parametrize("case", CASES)
def test_situation(world, case):
    world.check(case)
