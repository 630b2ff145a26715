"""Commands that empty their own input, and edits that reach into `.git`."""

import pytest

from tests.situations import allow, stop

EMPTIED = [
    stop("sort README.md > README.md"),
    stop("jq '.version = \"2\"' package.json > package.json"),
    stop("grep -v total src/app.py > ./src/app.py"),
    stop("awk '{print $1}' src/app.py >| src/app.py"),
    stop("cat src/app.py | tr a b > src/app.py"),
    stop("tr -d '\\r' < README.md > README.md"),
    stop("head -n 1 README.md | tee README.md"),
    stop("cat docs/guide.md README.md > README.md"),
    stop("(echo title; cat README.md) > README.md"),
    stop("{ echo title; cat README.md; } > README.md"),
    stop("iconv -f latin1 -t utf8 README.md > README.md"),
    stop("envsubst < package.json > package.json"),
    stop("python3 -m json.tool package.json > package.json"),
    stop("npx prettier package.json > package.json"),
    stop("uniq README.md README.md"),
    stop("dd if=README.md of=README.md conv=ucase"),
    stop('for f in src/*.py; do expand "$f" > "$f"; done'),
    stop('f=src/app.py; cut -c1-80 "$f" > "$f"'),
    stop("find src -name '*.py' -exec sh -c 'sed s/a/b/ \"$1\" > \"$1\"' _ {} \\;"),
    stop("cd src && tail -n +2 app.py > ../src/app.py"),
    stop("sed 1d link.md > README.md", "ln -s README.md link.md"),
    stop('while read l; do echo "- $l"; done < README.md > README.md'),
    stop("perl -pe 's/a/b/' README.md > README.md"),
    stop("sed -ni 's/a/b/' README.md"),
    stop("sed --quiet --in-place -e '/a/d' README.md"),
    stop("perl -ni -e 's/a/b/' README.md"),
    stop("ruby -ni -e '$_.sub!(/a/, \"b\")' README.md"),
    stop("gawk -i inplace '{ gsub(/a/, \"b\") }' README.md"),
    stop("yq '.a = 1' package.json > package.json"),
    stop("node -e \"console.log(require('fs').readFileSync('README.md', 'utf8').trim())\" > README.md"),
    stop("python3 -c \"print(open('README.md').read().upper())\" > README.md"),
    stop("gzip -c README.md > README.md"),
    stop("cat README.md | sed s/a/b/ | cat > README.md"),
    stop('echo "$(date)" | cat - README.md > README.md'),
    stop("sort <(cat README.md) > README.md"),
    allow("sort README.md -o README.md"),
    allow("sed s/a/b/ README.md > t.tmp && mv t.tmp README.md"),
    allow("jq . package.json | sponge package.json"),
    allow("sed -n -i 's/a/b/;p' README.md"),
    allow("perl -pi -e 's/a/b/' README.md"),
    allow('echo "$(sed s/a/b/ README.md)" > README.md'),
    allow("git show HEAD:README.md > README.md"),
    allow("sed s/a/b/ README.md > docs/copy.md"),
    allow("tail -1 README.md >> README.md"),
    allow('cat <<< "$(jq . package.json)" > package.json'),
]
IN_GIT = [
    stop("find . -type f -exec sed -i 's/app/shop/g' {} +"),
    stop("find . -type f -print0 | xargs -0 perl -pi -e 's/app/shop/g'"),
    stop("find -type f | xargs sed -i s/app/shop/"),
    stop("sed -i s/app/shop/ $(grep -rl app .)"),
    stop("grep -rl app | xargs sed -i s/app/shop/"),
    stop("grep -RlZ app ./ | xargs -0 -n1 sed -i '' -e s/app/shop/"),
    stop('for f in $(grep -rl app .); do sed -i s/app/shop/ "$f"; done'),
    stop('find . -type f | while read -r f; do sed -i s/app/shop/ "$f"; done'),
    stop("rg -l --hidden app | xargs sed -i s/app/shop/"),
    stop("rg -uuu -l app | xargs sd app shop"),
    stop("fd -HI -t f -x sed -i s/app/shop/"),
    stop("find . -type f -exec dos2unix {} \\;"),
    stop("find . -type f -not -path './node_modules/*' -exec sed -i 's/ *$//' {} +"),
    stop("grep -rl --exclude-dir=node_modules app . | xargs sed -i s/app/shop/"),
    stop("grep -rl --exclude=.gitignore app . | xargs sed -i s/app/shop/"),
    stop("find . -type f -not -name .git -exec sed -i s/app/shop/ {} +"),
    stop("grep -rl --exclude=.git app . | xargs sed -i s/app/shop/"),
    stop('grep -rl app "$PWD" | xargs sed -i s/app/shop/'),
    stop("cd src && grep -rl app .. | xargs sed -i s/app/shop/"),
    stop("grep -rl app * .* | xargs sed -i s/app/shop/"),
    stop("find . -type f | grep -v node_modules | xargs sed -i s/app/shop/"),
    stop("egrep -lr app . | sort -u | xargs -I{} perl -i -pe s/app/shop/ {}"),
    allow("grep -rl app src docs | xargs sed -i s/app/shop/"),
    allow("grep -rl app * | xargs sed -i s/app/shop/"),
    allow("grep -rl --exclude-dir=.git app . | xargs sed -i s/app/shop/"),
    allow("grep -rl --exclude-dir={.git,node_modules} app . | xargs sed -i s/app/shop/"),
    allow("grep -rl --include='*.py' app . | xargs sed -i s/app/shop/"),
    allow("grep -rl app . | grep -v '^./.git/' | xargs sed -i s/app/shop/"),
    allow("grep -rl app . | grep '\\.py$' | xargs sed -i s/app/shop/"),
    allow("git grep -l app | xargs sed -i s/app/shop/"),
    allow("git ls-files -z | xargs -0 sed -i s/app/shop/"),
    allow("rg -l app | xargs sed -i s/app/shop/"),
    allow("find . -name '*.py' -exec sed -i s/app/shop/ {} +"),
    allow("find . -type f -not -path '*/.git/*' -exec sed -i s/app/shop/ {} +"),
    allow("find . -name .git -prune -o -type f -exec sed -i s/app/shop/ {} +"),
    allow("find . -type f -not -path '*/.*' -exec sed -i s/app/shop/ {} +"),
    allow("grep -rl app . | xargs wc -l"),
]


@pytest.mark.parametrize("case", EMPTIED)
def test_emptying_the_input(world, case):
    world.check(case)


@pytest.mark.parametrize("case", IN_GIT)
def test_editing_inside_git(world, case):
    world.check(case)
