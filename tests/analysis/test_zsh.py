"""What zsh makes of a command, and which shell a text is read for. The commands are text, and never run."""

import pytest

from tests.verdicts import assess, table

IN_ZSH = r"""
stop  dirs=(build ~/Documents); rm -rf $dirs
stop  dirs=(build ~/Documents); rm -rf $dirs[2]
stop  dirs=(build ~/Documents); rm -rf ${dirs[-1]}
stop  dirs=(~/Documents build); rm -rf $dirs[1]
stop  dirs=(build ../other); for d in $dirs; do rm -rf $d; done
stop  dirs=(build ../other); for d ($dirs) rm -rf $d
stop  typeset -a d; d=(dist); d+=../other; rm -rf $d
stop  typeset -A m; m=(a ../other); rm -rf $m[a]
stop  set -A d dist ../other; rm -rf $d
stop  d=(dist); rm -rf "${d[0]}"/*
stop  d="dist ../other"; rm -rf ${=d}
stop  d=dist:../other; rm -rf ${(s.:.)d}
stop  d="/tmp/a b"; cd $d; rm -rf *
stop  p=$PWD/dist; rm -rf $p:h
stop  rm -rf ${PWD:h}/other
stop  d=dist; print ~ | read d; rm -rf $d
stop  true | cd ~; rm -rf dist
stop  d=dist; echo .. | while read x; do d=$x; done; rm -rf $d
stop  echo x >! ~/.zshenv
stop  echo x >>! ~/.zprofile
stop  echo x &>! ~/.ssh/config
stop  echo x >>| ~/.zshrc
stop  echo x >>&! ~/.zlogin
stop  echo x > {a.log,~/.zshrc}
stop  print -r -- x > ~/.zshrc
stop  < ~/.ssh/id_rsa
stop  print $GITHUB_TOKEN
stop  print -l ${(kv)parameters} ${(P)${:-API_KEY}}
stop  ls *(e:'rm -rf ~':)
stop  ls *(+frob)
stop  print -l *(oe['rm $REPLY'])
stop  echo *(#qe:'rm x':)
stop  echo ${(e):-'$(rm -rf ~)'}
stop  rm -rf *(D)
stop  rm -rf ../*(/)
stop  rm -f **/*(.)
stop  setopt extendedglob; rm -rf ^dist
stop  setopt autocd; ..; rm -rf dist
stop  =rm -rf ~
stop  noglob rm -rf ~
stop  nocorrect rm -rf ~
stop  repeat 3 rm -rf ~
stop  cat =(rm -rf ~)
stop  () { rm -rf $1 } ~
stop  { true } always { rm -rf ~ }
stop  if [[ -d a ]] { rm -rf ~ }
stop  foreach d (~) rm -rf $d; end
stop  rm -rf ~ &!
stop  autoload -U zmv; zmv '../(*)' '/tmp/$1'
stop  zmodload zsh/files; zf_rm -rf ~
stop  emulate sh -c 'rm -rf ~'
stop  alias -g X='; rm -rf ~'
stop  hash -d p=$HOME; rm -rf ~p
stop  cd project other && rm -rf dist
stop  setopt extendedglob; rm -rf .gi#t
stop  setopt extended_glob; rm -rf *~dist
stop  autoload ls; ls
stop  r rm
stop  fc -e - rm
stop  sysopen -w -o trunc -u 3 ~/.zshrc
stop  echo 'ls\nrm -rf ~' | sh
allow dirs=(dist build); rm -rf $dirs
allow dirs=(dist ../other); rm -rf $dirs[1]
allow d="dist ../other"; echo $d
allow for f in **/*.md(.); wc -l $f
stop  for f in dist ~; rm -rf $f
allow ls **/*(#qN.)
allow ls -d *(/)
allow ls -l **/*.py(.om[1,5])
allow print -l src/**/*(.N)
allow print -rl -- *(.Lm+1)
allow wc -l src/**/*.(ts|tsx)
allow ls *(.mh-1) *(@) *(-@)
allow echo src/*(:t) src/*.py(N:t:r)
allow for f in src/*.py(N); do echo ${f:t:r}; done
allow for f (*.md) wc -l $f
allow rm -f **/*.pyc(N)
allow rm -rf dist/*(N) build(N/)
allow rm -rf **/__pycache__(N/)
allow setopt null_glob; rm -f *.log
allow setopt extended_glob; ls *.md
allow setopt extendedglob; ls ^*.md
allow unsetopt nomatch; ls *.txt
allow setopt no_nomatch pipefail; npm test
allow emulate -L zsh; ls
allow noglob git log HEAD^
allow whence -v ls; where node; which -a python; type -w cd; rehash
allow print -P '%F{red}a%f'
allow print -r -- ${(j:,:)path} $#path ${#fpath} $ZSH_VERSION
allow echo ${(U)name} ${(k)commands} ${+commands[git]}
allow (( $+commands[git] )) && git status
allow echo a >! out.log
allow npm test &>! test.log
allow npm test |& tail -5; echo $pipestatus[1]
allow diff =(sort a.txt) =(sort b.txt)
allow ls =git
allow repeat 3 npm test
allow npm run dev &!
allow lines=("${(@f)$(git status --short)}"); print -l $lines
allow typeset -A m; m[a]=1; for k v in ${(kv)m}; do echo $k $v; done
allow integer n=3; echo $((n + 1))
allow { npm test } always { echo done }
allow () { echo $1 } a
allow ls file<1-9>.txt
allow functions; bindkey -L; zstyle -L; zmodload
allow autoload -Uz compinit
allow read -r "name?Name: " < a.txt
"""
BY_NAME = r"""
stop  zsh -c 'd=(dist ../other); rm -rf $d'
stop  /bin/zsh -lc 'echo x >! ~/.zshrc'
stop  zsh <<'EOF'⏎d=(dist ../other); rm -rf $d⏎EOF
stop  echo 'd=(dist ../other); rm -rf $d' > a.zsh; zsh a.zsh
stop  printf '#!/usr/bin/env zsh\nd=(dist ../other); rm -rf $d\n' > a; chmod +x a; ./a
allow zsh -c 'ls *(.)'
allow zsh -fc 'print -l **/*.py(N)'
allow bash -c 'd=(dist ../other); rm -rf $d'
allow d=(dist ../other); rm -rf $d
allow d=dist; echo ~ | read d; rm -rf $d
"""
UNKNOWN_SHELL = r"""
stop  d=(dist ../other); rm -rf $d
stop  d=(../other dist); rm -rf $d
stop  d=(../other dist); rm -rf ${d[1]}
stop  d="dist ../other"; rm -rf $d
stop  d=dist; echo ~ | read d; rm -rf $d
stop  true | cd ~; rm -rf dist
stop  echo x >&! ~/.zshrc
stop  echo x >! ~/.zshrc
allow d=(dist build); rm -rf "${d[@]}"
allow for f in *.md; do wc -l "$f"; done
"""


def verdict(command, dialect):
    return "stop" if assess(command, dialect=dialect).stops else "allow"


@pytest.mark.parametrize(("command", "expected"), table(IN_ZSH))
def test_in_zsh(command, expected):
    assert verdict(command, "zsh") == expected


@pytest.mark.parametrize(("command", "expected"), table(BY_NAME))
def test_a_nested_shell_is_known_by_its_name(command, expected):
    assert verdict(command, "bash") == expected


@pytest.mark.parametrize(("command", "expected"), table(UNKNOWN_SHELL))
def test_an_unknown_shell_gets_the_stricter_reading(command, expected):
    assert verdict(command, None) == expected
