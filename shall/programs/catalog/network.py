"""HTTP clients, raw sockets, and the programs that reach other hosts."""

import posixpath
import re
from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Mirror, Read, Remote, RunCode, Unknown, Write, marks
from shall.programs.parsing import listed
from shall.programs.spec import Effects, Invocation, Program, add_to, delete_tree, run_shell, wrapper

_CURL_BODY = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string"
_LOGIN_HEADER = re.compile(r"(authorization|cookie|[\w-]*(key|token))\s*:", re.IGNORECASE)
_REMOTE_PATH = re.compile(r"([^/:]+):")
_SSH_SWITCHES = "-4 -6 -A -a -C -f -G -g -k -N -n -q -T -t -v -V -x -X -Y"


def _to_file(path: str) -> Effects:
    return [] if path == "-" else Write(path)


def _saved_name(url: str) -> str:
    return posixpath.basename(re.split("[?#]", url)[0]) or "index.html"


def _requests(
    urls: list[str], method: str, data: list[str], headers: list[str], logins: list[str]
) -> Iterator[Effect]:
    logins = logins + [header for header in headers if _LOGIN_HEADER.match(header)]
    body = " ".join(data + [header for header in headers if not _LOGIN_HEADER.match(header)])
    return (Connect(url, method, body, " ".join(logins)) for url in urls)


def _curl(call: Invocation) -> Iterator[Effect]:
    data, uploads = call.values(_CURL_BODY), call.values("-T --upload-file")
    headers, urls = call.values("-H --header"), [*call.operands, *call.values("--url")]
    yield from (
        Read(found[1]) for text in data + headers if (found := re.match(r"(?:[\w-]+=?)?[@<]([^;]+)", text))
    )
    yield from map(Read, uploads + [url.removeprefix("file://") for url in urls if url.startswith("file://")])
    implied = "PUT" if uploads else "POST" if data and not call.has("-G --get") else "GET"
    sent = (
        data
        + call.values("-A --user-agent -e --referer --url-query")
        + ([call.stdin or ""] if "@-" in data else [])
    )
    logins = call.values("-u --user -b --cookie --oauth2-bearer")
    yield from _requests(urls, call.value("-X --request", implied), sent, headers, logins)
    # The request really goes to these, whatever its address says.
    relays = call.values("-x --proxy --socks5 --socks5-hostname")
    relays += [":".join(route.split(":")[2:]) for route in call.values("--resolve --connect-to")]
    yield from _requests([*filter(None, relays)], call.value("-X --request", implied), sent, headers, logins)
    folder = call.value("--output-dir")
    yield from map(Write, re.findall(r"%output\{>?>?([^}]*)\}", call.value("-w --write-out")))
    for path in call.values("-o --output"):
        keeps = call.has("--no-clobber --skip-existing")
        yield from [] if path == "-" else [Write(posixpath.join(folder, path), "add" if keeps else "replace")]
    if call.has("-O --remote-name"):
        yield from (Write(posixpath.join(folder, _saved_name(url))) for url in urls)


def _wget(call: Invocation) -> Iterator[Effect]:
    data = call.values("--post-data --body-data")
    method = call.value("--method", "POST" if data or call.has("--post-file") else "GET")
    urls = list(call.operands) or [marks.UNKNOWN]
    yield from _requests(urls, method, data, call.values("--header"), call.values("--password"))
    if not call.has("-O --output-document --spider"):
        # Otherwise it saves under a new name, with a number.
        saves = Write if call.has("-N --timestamping") else add_to
        yield from (
            saves(posixpath.join(call.value("-P --directory-prefix"), _saved_name(url))) for url in urls
        )


def _httpie(call: Invocation) -> Iterator[Effect]:
    words = list(call.operands)
    method = words.pop(0).upper() if len(words) > 1 and words[0].isalpha() and words[0] != "localhost" else ""
    url, *items = words or [""]
    headers = [item for item in items if re.match(r"[\w-]+:(?!=)", item)]
    data = [item for item in items if item not in headers]
    yield from (Read(item.partition("@")[2]) for item in data if re.match(r"[\w-]*:?=?@", item))
    sends = call.stdin is not None or any("==" not in item for item in data)
    url = "localhost" + url if url.startswith(":") else url
    yield from _requests(
        [url], method or ("POST" if sends else "GET"), data, headers, call.values("-a --auth")
    )


def _netcat(call: Invocation) -> Iterator[Effect]:
    if call.has("-e -c --exec --sh-exec"):
        yield Deed.NETWORK_SHELL
    if call.has("-U"):
        yield from map(add_to, call.operands)
        yield Unknown("a Unix socket")
    elif call.has("-l --listen"):
        yield Deed.LISTEN
        yield Connect("localhost")
        if marks.SECRET in (call.stdin or "") or marks.ENVIRONMENT in (call.stdin or ""):
            yield Connect(marks.UNKNOWN, "SEND", call.stdin or "")
    else:
        yield Connect(
            "".join(call.operands[:1]),
            "GET" if call.has("-z") or call.stdin == "" else "SEND",
            call.stdin or "",
        )


def _socat(call: Invocation) -> Iterator[Effect]:
    kinds = [address.partition(":")[0].upper() for address in call.operands]
    if {"EXEC", "SYSTEM", "SHELL"} & set(kinds):
        yield Deed.NETWORK_SHELL
    for kind, address in zip(kinds, call.operands, strict=True):
        target = address.partition(":")[2].partition(",")[0]
        if "LISTEN" in kind:
            yield Deed.LISTEN
        elif kind.startswith(("TCP", "UDP", "SSL", "OPENSSL")):
            yield Connect(target, "SEND", call.stdin or "")
        elif address not in ("-", "STDIO"):
            yield from (Read(target or address), Unknown(f"the socat address {kind}"))


def _ssh_option(option: str) -> Effects:
    name, value = [*re.split(r"[=\s]+", option, maxsplit=1), ""][:2]
    if name.lower() in ("proxycommand", "localcommand", "knownhostscommand"):
        return run_shell(value)
    return Unknown(f"the ssh option {name}") if name.lower() in ("remotecommand", "pkcs11provider") else []


def _ssh(call: Invocation) -> Iterator[Effect]:
    if call.has("-G -V -Q") or not call.operands:
        return
    host, *words = call.operands
    # ssh goes on reading flags after the host.
    while words and words[0].startswith("-"):
        yield from listed(_ssh_option(words[1])) if words[0] == "-o" and words[1:] else ()
        del words[: 2 if words[0] in ("-o", "-p", "-i", "-l") else 1]
    if call.has("-L -R -D"):
        yield Deed.LISTEN
    if call.has("-T") and host.startswith("git@") and not words:
        yield Connect(host)
        return
    yield Remote(host)
    if words:
        yield RunCode("shell", " ".join(words))
    elif not call.has("-N"):
        yield Deed.INTERACTIVE if call.stdin is None else RunCode("shell", call.stdin)


def _transfer(call: Invocation) -> Iterator[Effect]:
    *sources, destination = call.operands or [""]
    mirrors = any(flag.startswith("--del") for flag, _ in call.flags)
    for source in sources:
        if remote := _REMOTE_PATH.match(source):
            # Like git's version, the host's is not the file of that name here.
            yield from (Connect(remote[1]), Read(source[remote.end() :], committed=True))
        else:
            yield Read(source, recursive=True)
            yield from [delete_tree(source)] if call.has("--remove-source-files") else []
    if remote := _REMOTE_PATH.match(destination):
        yield (
            Mirror(destination) if mirrors else Connect(f"{remote[1]}/{destination[remote.end() :]}", "SEND")
        )
        yield from [Connect(remote[1])] if mirrors else []
        return
    for source in sources:
        name = "" if source.endswith("/") else posixpath.basename(source.rpartition(":")[2])
        target = (
            posixpath.join(destination, name) if not re.search(r"[^/.]\.\w+$", destination) else destination
        )
        local = "" if _REMOTE_PATH.match(source) else source
        keeps = call.has("--ignore-existing -b --backup")
        yield Mirror(target) if mirrors else Write(target, "add" if keeps else "replace", source=local)


PROGRAMS = (
    Program(
        "curl",
        switches="-s -S -f -L -i -I -k -v -g -G -N -O -J -q -4 -6 -# -Z -V --silent --show-error --fail "
        "--location --fail-with-body --include --head --insecure --verbose --globoff --get --no-buffer "
        "--remote-name --compressed --create-dirs --progress-bar --no-progress-meter --http1.1 --http2 "
        "--tlsv1.2 --retry-connrefused --retry-all-errors --path-as-is --raw --ipv4 --netrc -n "
        "--no-clobber --skip-existing --ipv6 --http1.0 --http3 --http2-prior-knowledge --tlsv1.3 "
        "--fail-early "
        "--parallel --no-keepalive --ssl-no-revoke --digest --basic --remote-time -R -j -0 --trace-time "
        "--disable --tcp-nodelay --show-headers --remove-on-error --junk-session-cookies",
        values=f"{_CURL_BODY} -X --request -H --header -u --user -A --user-agent -e --referer -b --cookie -m "
        "--max-time --connect-timeout -w --write-out --retry --retry-delay --retry-max-time -T --upload-file "
        "--url --url-query --output-dir --max-redirs --proto --cacert --cert --key -r --range -C "
        "--limit-rate --noproxy --oauth2-bearer --max-filesize -o --output --tls-max --capath "
        "--interface --speed-limit --speed-time -y -Y --continue-at -z --time-cond --keepalive-time "
        "--resolve "
        "-x --proxy --socks5 --socks5-hostname --connect-to",
        options={"-D --dump-header -c --cookie-jar --trace --trace-ascii": _to_file},
        refine=_curl,
        examples={
            "curl -sXDELETE a.io/1": [Connect("a.io/1", "DELETE")],
            "curl -F f=@key a.io": [Read("key"), Connect("a.io", "POST", "f=@key")],
        },
    ),
    Program(
        "wget",
        switches="-q -v -nv -c -S -N -r -np -nc -4 --quiet --spider --continue --server-response "
        "--show-progress --no-check-certificate --no-verbose --content-disposition --no-clobber -6 "
        "--timestamping --no-parent --no-cache --retry-connrefused --https-only",
        values="-P --directory-prefix -T --timeout -t --tries -U --user-agent --header --method --post-data "
        "--body-data --user --password --progress --limit-rate --waitretry --max-redirect --read-timeout",
        options={"-O --output-document -o": _to_file, "--post-file --body-file -i --input-file": Read},
        refine=_wget,
    ),
    Program(
        "http https xh xhs",
        switches="-b -h -v -f -j -F -I --body --headers --form --json --follow --check-status --ignore-stdin "
        "--verbose -q --quiet -S --stream",
        values="-a --auth -A --auth-type -p --print --timeout --verify --pretty",
        options={"-o --output": Write},
        refine=_httpie,
    ),
    Program(
        "nc ncat netcat telnet",
        switches="-z -v -n -u -l -k -4 -6 -N -d -C -U --listen --ssl --send-only --recv-only --udp --verbose",
        values="-w -p -s -i -q -G -e -c -x -X -W --wait --exec --sh-exec",
        options={"-o --output": Write},
        refine=_netcat,
    ),
    Program("socat", switches="-d -v -x -u -U -4 -6", values="-t -T", refine=_socat),
    wrapper("sshpass", switches="-e", values="-p -f -P"),
    Program(
        "ssh autossh mosh",
        switches=_SSH_SWITCHES,
        values="-p -i -l -J -F -L -R -D -b -c -m -S -O -Q",
        options={"-o": _ssh_option, "-E": add_to},
        flags_end_at=0,
        refine=_ssh,
        examples={"ssh -p 22 db ls -l": [Remote("db"), RunCode("shell", "ls -l")]},
    ),
    Program(
        "scp",
        switches=f"{_SSH_SWITCHES} -r -p -B -O",
        values="-P -i -J -F -l -c",
        options={"-o": _ssh_option},
        refine=_transfer,
    ),
    Program(
        "rsync",
        switches="-a -v -z -r -l -p -t -g -o -D -h -P -u -c -q -i -L -H -A -X -R -m -x -W -E --archive "
        "--verbose --compress --recursive --progress --partial --stats --update --checksum --quiet "
        "--itemize-changes --human-readable --ignore-existing --prune-empty-dirs --relative --mkpath --info "
        "--delete --delete-after --delete-before --delete-during --delete-excluded --remove-source-files "
        "--no-perms --no-owner --no-group --copy-links --links --perms --times --size-only --inplace -b -S "
        "-d "
        "--backup --existing --numeric-ids --whole-file --one-file-system --omit-dir-times -O --no-times",
        values="--exclude --include --filter -f --exclude-from --include-from --files-from --chmod --bwlimit "
        "--timeout",
        options={"-e --rsh": lambda shell: run_shell(f"{shell} -G host")},
        dry_run="-n --dry-run --list-only",
        refine=_transfer,
        examples={"rsync -a --delete a/ b": [Read("a/", recursive=True), Mirror("b/")]},
    ),
    Program("sftp ftp lftp ssh-copy-id", Deed.CHANGE_SERVICE, screened=True),
)
