"""The large clouds and their object stores."""

import re
from collections.abc import Iterator, Mapping

from shall.effects import Deed, Effect, Mirror, Read, Remote, RunCode, Target, Unknown, Write, marks
from shall.effects.intent import names_a_secret
from shall.programs.shapes import NOTHING, Table, command, fetched_to, group, passes_on, plain, tool
from shall.programs.spec import Invocation, add_to, delete_tree, read_tree, run_shell
from shall.programs.targets import Aim, aws, azure, gcloud, switched_cluster
from shall.programs.verbs import effects_of_flags, effects_of_verbs, service

_REMOTE = re.compile(r":?[\w.-]+:")
_PUBLIC = ("public-read", "0.0.0.0/0", "allUsers")
_AWS_REVEALS = re.compile(r"secret-value|password(?!-policy)|token|credentials|^decrypt|create-access-key")
_AWS_DESTROYS = frozenset(("schedule-key-deletion", "close-account", "release-address", "deregister-image"))


def _is_remote(path: str) -> bool:
    return _REMOTE.match(path) is not None


def _transfer(call: Invocation, *, mirrors: bool) -> Iterator[Effect]:
    if len(call.operands) < 2 or any(marks.is_opaque(path[:1]) for path in call.operands):
        yield Deed.DESTROY_SERVICE if mirrors else Unknown("where the copy goes")
        return
    *sources, target = call.operands
    local = [source for source in sources if not _is_remote(source) and source != "-"]
    yield from map(read_tree, local)
    if call.path[-1] in ("mv", "move", "moveto"):
        yield from map(delete_tree, local) if local else [Deed.CHANGE_SERVICE]
    if _is_remote(target):
        yield Deed.DESTROY_SERVICE if mirrors else Deed.CHANGE_SERVICE
        if call.value("--acl -a").startswith("public"):
            yield Deed.CHANGE_ACCESS
    else:
        yield Deed.QUERY
        if target != "-":
            tree = call.has("-r -R --recursive") or call.path[-1] in ("sync", "rsync", "copy", "move")
            keeps = call.has("-n --no-clobber --ignore-existing --skip-existing --no-overwrite")
            for source in sources:
                yield (
                    Mirror(target)
                    if mirrors
                    else add_to(target)
                    if keeps
                    else fetched_to(target, source, tree=tree and not re.search(r"[^/]\.\w+$", source))
                )


def _copy(call: Invocation) -> Iterator[Effect]:
    deleting = "--delete -d --delete-unmatched-destination-objects --delete-removed --delete-destination"
    return _transfer(call, mirrors=call.has(deleting))


def _aws(call: Invocation) -> Iterator[Effect]:
    """`aws SERVICE OPERATION`: the second word is always the verb, and a resource's name never is."""
    words = [*call.path[1:], *call.operands]
    if len(words) < 2 or words[1] == "help" or (words[2:] == ["help"] and not call.flags):
        return
    area, operation = words[:2]
    arguments = [*words[2:], *(value for _, value in call.flags if value)]
    if _AWS_REVEALS.search(operation) and not operation.startswith(("list", "describe", "delete", "put")):
        yield Deed.REVEAL_SECRET
    elif operation in _AWS_DESTROYS:
        yield Deed.DESTROY_SERVICE
    else:
        effects = list(effects_of_verbs([operation], [area]))
        yield from effects
        if effects != [Deed.QUERY] and any(public in word for word in arguments for public in _PUBLIC):
            yield Deed.CHANGE_ACCESS
    yield from (
        Read(word.partition("://")[2]) for word in arguments if word.startswith(("file://", "fileb://"))
    )
    if (area, operation) == ("s3api", "get-object"):
        yield from map(Write, call.operands[-1:])
    yield from effects_of_flags(call)


def _aws_setting(call: Invocation) -> Iterator[Effect]:
    if any(names_a_secret(key.rpartition(".")[2]) for key in call.operands):
        yield Deed.REVEAL_SECRET


def _over_ssh(call: Invocation) -> Iterator[Effect]:
    yield Remote(" ".join(call.operands[:1]))
    text = call.value("--command") or " ".join(call.operands[1:])
    yield run_shell(text) if text else Deed.INTERACTIVE


def _gcloud_setting(call: Invocation) -> Iterator[Effect]:
    yield Deed.CHANGE_MACHINE
    name, value = [*call.operands, "", ""][:2]
    if call.path[-1] == "activate":
        yield Target("gcloud", file=name, selects=True)
    elif name in ("project", "core/project"):
        yield Target("gcloud", value or marks.UNKNOWN, selects=True)


def _az_account(call: Invocation) -> Iterator[Effect]:
    yield Deed.CHANGE_MACHINE
    yield Target("azure", call.value("-s --subscription -n --name", marks.UNKNOWN), selects=True)


def _az_keys(call: Invocation) -> Iterator[Effect]:
    yield Deed.REVEAL_SECRET if list(call.operands[:1]) in (["list"], ["show"]) else Deed.CHANGE_ACCESS


def _bq_query(call: Invocation) -> Iterator[Effect]:
    yield RunCode("sql", " ".join(call.operands) or call.stdin or marks.UNKNOWN)
    if call.has("--replace --destination_table"):
        yield Deed.CHANGE_DATA


# fmt: off
_JOINS_CLUSTER = (Deed.CHANGE_MACHINE, switched_cluster())
_AWS, _GCLOUD = Target("aws"), Target("gcloud")
_STORE: Table = {
    "ls du cat stat hash head find tree": Deed.QUERY,
    "cp copy mv sync rsync get put": command(refine=_copy),
    "mb setmeta": Deed.CHANGE_SERVICE,
    "rm rb del remove": Deed.DESTROY_SERVICE,
    "presign signurl sign-url website setacl": Deed.CHANGE_ACCESS,
}
_ACCOUNTS: Mapping[str, Aim] = {"gsutil": gcloud, "s5cmd": aws}
_FILTERS = "--exclude --include --acl --content-type --cache-control --storage-class --sse --metadata"

PROGRAMS = (
    tool(
        "aws",
        {
            "s3": group(_STORE, values=_FILTERS),
            "configure": group({
                "list list-profiles": NOTHING,
                "get": _aws_setting,
                "export-credentials": Deed.REVEAL_SECRET,
            }, does=Deed.CHANGE_MACHINE),
            "sso": group({"login logout": Deed.CHANGE_MACHINE}, refine=_aws),
            "eks": group({"update-kubeconfig": _JOINS_CLUSTER}, refine=_aws),
            "lambda": group({"update-function-code": Deed.DEPLOY}, refine=_aws),
            "logs": group({"start-query stop-query start-live-tail": Deed.QUERY}, refine=_aws),
            "athena redshift-data rds-data": group({
                "start-query-execution execute-statement": command(
                    options={"--query-string --sql": lambda text: RunCode("sql", text)},
                ),
            }, refine=_aws),
        },
        values="""--profile --region --output --query --endpoint-url --color --cli-read-timeout --ca-bundle
            --cli-connect-timeout --cli-binary-format --cli-error-format""",
        dry_run="--dry-run --dryrun", refine=_aws, targets=aws,
        examples={
            "aws --region eu-west-1 deploy list-applications": [Deed.QUERY, _AWS],
            "aws ecr batch-delete-image --repository-name list": [Deed.DESTROY_SERVICE, _AWS],
            "aws iam attach-user-policy --user-name x": [Deed.CHANGE_ACCESS, _AWS],
            "aws ssm get-parameter --name db --with-decryption": [Deed.QUERY, Deed.REVEAL_SECRET, _AWS],
            "aws s3 cp a.zip s3://b/ --exclude x": [read_tree("a.zip"), Deed.CHANGE_SERVICE, _AWS],
            "aws s3 sync s3://b out --delete": [Deed.QUERY, Mirror("out"), _AWS],
        },
    ),
    plain("awslocal localstack", Deed.CONTAINERS),
    service(
        "gcloud",
        {
            "alpha beta": passes_on("gcloud"),
            "config": {"set unset": _gcloud_setting, "configurations": {"activate": _gcloud_setting}},
            "auth": {"login revoke activate-service-account configure-docker": Deed.CHANGE_MACHINE},
            "components": {"install update remove": Deed.INSTALL_GLOBALLY},
            "container": {"clusters": {"get-credentials": _JOINS_CLUSTER}},
            "compute": {"ssh": command(values="--command", refine=_over_ssh)},
            "secrets": {"versions": {"access": Deed.REVEAL_SECRET}},
            "builds": {"submit": Deed.DEPLOY},
            "sql": {"connect": Deed.INTERACTIVE, "backups": {"restore": Deed.DESTROY_DATA}},
            "storage": _STORE,
        },
        groups="run deploy", values="--configuration", dry_run="--dry-run", targets=gcloud,
        examples={
            "gcloud run services list": [Deed.QUERY, _GCLOUD],
            "gcloud run deploy list": [Deed.DEPLOY, _GCLOUD],
            "gcloud logging logs delete list": [Deed.QUERY, Deed.DESTROY_SERVICE, _GCLOUD],
            "gcloud auth print-access-token": [Deed.REVEAL_SECRET, _GCLOUD],
            "gcloud compute instances frobnicate x": [Unknown("the subcommand compute instances")],
        },
    ),
    tool("gsutil s3cmd s5cmd azcopy", {
        **_STORE,
        "iam acl defacl cors lifecycle versioning": group({"get": Deed.QUERY}, does=Deed.CHANGE_ACCESS),
    }, values=f"-h -o -u -x -a --profile {_FILTERS}", dry_run="--dry-run",
        targets=lambda call: _ACCOUNTS.get(call.path[0], lambda _: [])(call)),
    tool("bq", {
        "ls show head": Deed.QUERY,
        "query": command(refine=_bq_query, dry_run="--dry_run"),
        "mk load cp update insert extract": command(Deed.CHANGE_DATA, when={"--replace": Deed.DESTROY_DATA}),
        "rm truncate": Deed.DESTROY_DATA,
    }, values="--project_id --location --format -n --max_rows --destination_table --parameter",
        targets=gcloud),
    service(
        "az",
        {
            "account": {"set": command(values="-s", refine=_az_account)},
            "aks": {"get-credentials": _JOINS_CLUSTER},
            "bicep": {"build lint format": Deed.WORK},
            "deployment": {"group sub mg tenant": {"create": Deed.DEPLOY, "what-if": Deed.QUERY}},
            "storage": {"account": {"keys": _az_keys, "show-connection-string": Deed.REVEAL_SECRET}},
            "cosmosdb": {"keys": _az_keys},
            "redis": {"list-keys": Deed.REVEAL_SECRET},
            "webapp functionapp": {"config": {"appsettings connection-string": {"list": Deed.REVEAL_SECRET}}},
        },
        groups="search lock tag config", values="-n -g --resource-group -o -l --subscription",
        dry_run="--dryrun", targets=azure,
    ),
    service(
        "azd oci ibmcloud aliyun openstack doctl hcloud linode-cli vultr-cli scw civo exo yc databricks",
        values="-o", dry_run="--dry-run",
    ),
    tool(
        "rclone",
        {
            "ls lsd lsl lsf lsjson size tree cat about check md5sum hashsum listremotes": Deed.QUERY,
            "copy copyto move moveto": _copy,
            "sync bisync": lambda call: _transfer(call, mirrors=True),
            "delete deletefile purge rmdir rmdirs cleanup dedupe": Deed.DESTROY_SERVICE,
            "mkdir touch": Deed.CHANGE_SERVICE,
            "link": Deed.CHANGE_ACCESS,
            "serve": Deed.LISTEN,
            "config": {"file paths": NOTHING, "show dump": Deed.REVEAL_SECRET},
        },
        values=f"{_FILTERS} --config --transfers --checkers --filter --bwlimit --log-level",
        dry_run="-n --dry-run",
    ),
    tool("mc mcli", {
        "ls du cat stat head tree": Deed.QUERY,
        "cp mv mb mirror": command(
            Deed.CHANGE_SERVICE, when={"--remove": Deed.DESTROY_SERVICE}, operands=(read_tree,),
        ),
        "rm rb": Deed.DESTROY_SERVICE,
        "anonymous policy": group({"get list": Deed.QUERY}, does=Deed.CHANGE_ACCESS),
    }, dry_run="--dry-run"),
)
