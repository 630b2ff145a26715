"""Keys, certificates and secret stores."""

from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Prints, Read, Run, Unknown, Write, marks
from shall.effects.intent import suggests_production
from shall.programs.shapes import (
    NOTHING,
    after_dashes,
    bare,
    command,
    env_file,
    group,
    output_file,
    screened,
    tool,
)
from shall.programs.spec import Invocation, Program, add_to, edit, run_shell

_DEFAULT_KEY = "~/.ssh/id_ed25519"


def _ssh_keygen(call: Invocation) -> Iterator[Effect]:
    if call.has("-R -H"):
        yield edit(call.value("-f", "~/.ssh/known_hosts"))
    elif call.has("-p -c"):
        yield edit(call.value("-f", _DEFAULT_KEY))
    elif call.has("-l -y -F -L -e -B"):
        # A fingerprint shows nothing of the key, but a private key is opened to compute it.
        yield from map(Read, call.values("-f"))
    else:
        yield Write(call.value("-f", _DEFAULT_KEY))


def _openssl_input(call: Invocation) -> Iterator[Effect]:
    """The public half of a key, or a check of it, shows nothing secret."""
    if not call.has("-pubout -noout") or call.has("-text"):
        yield from map(Read, call.values("-in"))


def _openssl_cipher(call: Invocation) -> Iterator[Effect]:
    yield from map(Read, call.values("-in"))
    if call.has("-d"):
        yield Prints(marks.DECODED + marks.taints(call.stdin or ""))


def _with_secrets(call: Invocation) -> Iterator[Effect]:
    """The command runs with the store's secrets in its environment."""
    settings = call.values("-c --config --env -e --environment")
    if any(map(suggests_production, settings)):
        yield Unknown("what the command does with production's secrets")
    yield from after_dashes(call)


def _as_profile(call: Invocation) -> Iterator[Effect]:
    profile, *words = call.operands or [""]
    yield Run((f"AWS_PROFILE={profile}", *words)) if words else Deed.INTERACTIVE


def _htpasswd(call: Invocation) -> Iterator[Effect]:
    if not call.has("-n -v"):
        yield from map(Write if call.has("-c") else edit, call.operands[:1])


def _gpg(call: Invocation) -> Iterator[Effect]:
    if not call.has("--verify -k -K --list-keys --list-secret-keys --fingerprint --export"):
        yield from map(Read, call.operands)


# fmt: off
_RUN = command(options={"--command": run_shell}, flags_end_at=0, refine=_with_secrets)

PROGRAMS = (
    tool(
        "openssl",
        {
            "version list ciphers verify crl prime passwd speed": NOTHING,
            "rand": Prints(marks.TOKEN),
            "x509 req genrsa genpkey ecparam dhparam": NOTHING,
            "rsa ec pkey pkcs8 pkcs12 asn1parse": _openssl_input,
            "ocsp ts dgst sha1 sha256 sha512 md5": NOTHING,
            "enc base64 aes-256-cbc aes-128-cbc": _openssl_cipher,
            "s_client": command(options={"-connect": Connect}),
            "s_server": Deed.LISTEN,
        },
        single_dash=True, values="-in",
        options={
            "-out -keyout": output_file,
            "-engine -provider": lambda name: Unknown(f"the module {name}"),
        },
    ),
    Program(
        "ssh-keygen", switches="-q -l -y -e -p -c -v -o -H -L -B", values="-f -t -b -C -N -P -m -E -a -F -R",
        refine=_ssh_keygen,
        examples={"ssh-keygen -t ed25519": [Write(_DEFAULT_KEY)], "ssh-keygen -lf a.pub": [Read("a.pub")]},
    ),
    screened("ssh-add", Deed.CHANGE_MACHINE, when={"-l -L": NOTHING}),
    Program(
        "gpg gpg2",
        switches="""-a --armor --batch --yes -q --quiet --verify -k -K --list-keys --list-secret-keys
            --fingerprint --export --with-colons --with-fingerprint --show-keys --dearmor -e --encrypt -c
            --symmetric -s --sign -b --detach-sign --clearsign --list-packets --card-status""",
        values="-r --recipient -u --local-user --keyid-format --homedir --keyserver",
        options={"-o --output": output_file},
        when={
            """-d --decrypt --export-secret-key --export-secret-keys
            --export-secret-subkeys""": Deed.REVEAL_SECRET,
            "--import --recv-keys --gen-key --full-generate-key --quick-generate-key": Deed.CHANGE_MACHINE,
            """--delete-key --delete-keys --delete-secret-key --delete-secret-keys
            --delete-secret-and-public-key""": Deed.DISRUPT_MACHINE,
        },
        refine=_gpg,
    ),
    screened(
        "age rage", values="-r -R -i", options={"-o --output": Write}, operands=Read,
        when={"-d --decrypt": Deed.REVEAL_SECRET},
    ),
    screened("mkcert", Deed.WORK, single_dash=True, when={"-install -uninstall": Deed.DISRUPT_MACHINE},
        options={"-cert-file -key-file -p12-file": add_to}),
    screened("keytool", Deed.CHANGE_MACHINE, single_dash=True, when={"-list -printcert": NOTHING}),
    tool("cosign", {"verify verify-blob verify-attestation tree": Deed.QUERY, "sign attest": Deed.PUBLISH}),
    screened("age-keygen", options={"-o --output": add_to}),
    screened("htpasswd", switches="-n -c -v", refine=_htpasswd),
    screened("oathtool", Deed.REVEAL_SECRET),
    tool("certbot", {
        "certificates": NOTHING,
        "revoke delete": Deed.DESTROY_SERVICE,
    }, does=Deed.CHANGE_MACHINE),

    tool("op", {
        "read inject": Deed.REVEAL_SECRET,
        "run": _RUN,
        "whoami": Deed.QUERY,
        "item document vault account user": {
            "list ls": Deed.QUERY,
            "get": Deed.REVEAL_SECRET,
            "create edit": Deed.CHANGE_SERVICE,
            "delete rm": Deed.DESTROY_SERVICE,
        },
    }, values="--account", options={"--env-file": env_file}),
    tool("vault bao", {
        "status list": Deed.QUERY,
        "read unwrap print": Deed.REVEAL_SECRET,
        "write": Deed.CHANGE_SERVICE,
        "delete": Deed.DESTROY_SERVICE,
        "kv": {
            "list": Deed.QUERY,
            "get": Deed.REVEAL_SECRET,
            "put patch": Deed.CHANGE_SERVICE,
            "delete destroy": Deed.DESTROY_SERVICE,
            "metadata": {"get": Deed.QUERY, "delete": Deed.DESTROY_SERVICE},
        },
        "secrets auth policy token lease operator": group({
            "list read capabilities": Deed.QUERY,
            "disable delete": Deed.DESTROY_SERVICE,
        }, does=Deed.CHANGE_ACCESS),
    }, single_dash=True),
    tool("pass gopass", {
        "ls list find search": NOTHING,
        "insert generate edit mv cp init git": Deed.CHANGE_MACHINE,
        "rm remove delete": Deed.DISRUPT_MACHINE,
    }, refine=bare(NOTHING, Deed.REVEAL_SECRET)),
    tool("bw bws rbw keepassxc-cli lpass secret-tool keyring chamber", {
        "status sync": Deed.QUERY,
        "get list show export lookup read": Deed.REVEAL_SECRET,
        "delete rm clear del": Deed.DESTROY_SERVICE,
    }),
    tool("sops", {
        "decrypt": Deed.REVEAL_SECRET,
        "encrypt updatekeys rotate set": command(operands=(edit,)),
        "exec-env": command(operands=(None, run_shell)),
    }, does=Deed.INTERACTIVE, when={"-d --decrypt": Deed.REVEAL_SECRET, "-e --encrypt": Deed.WORK}),
    tool("doppler infisical", {
        "run": _RUN,
        "me setup": Deed.QUERY,
        "export": Deed.REVEAL_SECRET,
        "secrets": group({
            "set upload": Deed.CHANGE_SERVICE,
            "delete": Deed.DESTROY_SERVICE,
        }, does=Deed.REVEAL_SECRET, when={"--only-names": Deed.QUERY}),
        "projects configs environments": group({
            "delete": Deed.DESTROY_SERVICE,
        }, refine=bare(Deed.QUERY, Deed.CHANGE_SERVICE)),
    }, values="-c --config -p --project --env --path"),
    tool("aws-vault", {"list ls": NOTHING, "exec": _as_profile, "export login": Deed.REVEAL_SECRET}),
    tool("git-crypt git-secret", {"status": NOTHING, "export-key cat": Deed.REVEAL_SECRET}),
)
