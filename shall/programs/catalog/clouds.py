"""The clouds other than AWS."""

import itertools
from collections.abc import Iterator

from shall.effects import Deed, Effect, Remote, RunCode, Target, Unknown, Write, marks
from shall.programs.catalog.stores import STORE
from shall.programs.shapes import NOTHING, command, group, passes_on, tool, worker
from shall.programs.spec import Invocation, run_shell
from shall.programs.targets import azure, gcloud, switched_cluster
from shall.programs.verbs import VALUES, by_verb, service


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


def _azure(call: Invocation) -> Iterator[Effect]:
    """A service's keys are listed with their values. A vault's are not."""
    words = [*call.path[1:], *call.operands]
    pairs = set(itertools.pairwise(words))
    shows_keys = pairs & {("keys", "list"), ("keys", "show"), ("appsettings", "list"), ("secrets", "list")}
    has_values = words[:1] not in (["keyvault"], ["ad"]) and {("key", "list"), ("credential", "list")} & pairs
    if shows_keys or has_values or ("api-key", "list") in pairs or words[:3] == ["iot", "hub", "policy"]:
        yield Deed.REVEAL_SECRET
    elif pairs & {("keys", "renew"), ("keys", "set")}:
        yield Deed.CHANGE_ACCESS
    elif words[1:2] in (["run-command"], ["share"]) and words[2:] in (["list"], ["show"]):
        yield Deed.QUERY
    else:
        yield from by_verb("search lock tag config")(call)
    if call.has("-f --file --destination") and any(word.startswith("download") for word in words):
        yield from map(Write, call.values("-f --file"))


def _bq_query(call: Invocation) -> Iterator[Effect]:
    yield RunCode("sql", " ".join(call.operands) or call.stdin or marks.UNKNOWN)
    if call.has("--replace --destination_table"):
        yield Deed.CHANGE_DATA


# fmt: off
_JOINS_CLUSTER = (Deed.CHANGE_MACHINE, switched_cluster())
_GCLOUD = Target("gcloud")
PROGRAMS = (
    service(
        "gcloud",
        {
            "alpha beta preview": passes_on("gcloud"),
            "artifacts": {"print-settings": command(Deed.QUERY, when={"--json-key": Deed.REVEAL_SECRET})},
            "config": {"set unset": _gcloud_setting, "configurations": {"activate": _gcloud_setting}},
            "auth": {
                "login revoke activate-service-account configure-docker": Deed.CHANGE_MACHINE,
                "describe docker-helper git-helper": Deed.REVEAL_SECRET,
            },
            "components": {"install update remove": Deed.INSTALL_GLOBALLY},
            "container": {"clusters": {"get-credentials": _JOINS_CLUSTER}},
            "compute": {"ssh": command(values="--command", refine=_over_ssh)},
            "secrets": {"versions": {"access": Deed.REVEAL_SECRET}},
            "builds": {"submit": Deed.DEPLOY},
            "sql": {"connect": Deed.INTERACTIVE, "backups": {"restore": Deed.DESTROY_DATA}},
            "storage": STORE,
            "kms": {"decrypt asymmetric-decrypt raw-decrypt": Deed.REVEAL_SECRET},
            "topic": NOTHING,
            "dlp": {"datasources": Deed.CHANGE_SERVICE},  # Each inspection is a job that it starts.
        },
        groups="run deploy transfer", values="--configuration", dry_run="--dry-run", targets=gcloud,
        examples={
            "gcloud run services list": [Deed.QUERY, _GCLOUD],
            "gcloud run deploy list": [Deed.DEPLOY, _GCLOUD],
            "gcloud logging logs delete list": [Deed.QUERY, Deed.DESTROY_SERVICE, _GCLOUD],
            "gcloud auth print-access-token": [Deed.REVEAL_SECRET, _GCLOUD],
            "gcloud compute instances frobnicate x": [Unknown("the subcommand compute instances")],
        },
    ),
    tool("bq", {
        "ls show head": Deed.QUERY,
        "query": command(refine=_bq_query, dry_run="--dry_run"),
        "mk load cp update insert extract": command(Deed.CHANGE_DATA, when={"--replace": Deed.DESTROY_DATA}),
        "rm truncate": Deed.DESTROY_DATA,
    }, values="--project_id --location --format -n --max_rows --destination_table --parameter",
        targets=gcloud),
    tool(
        "az",
        {
            "account": group({"set": command(values="-s", refine=_az_account)}, refine=_azure),
            "aks": group({"get-credentials": _JOINS_CLUSTER}, refine=_azure),
            "bicep": group({"build lint format decompile": worker("")}, refine=_azure),
            "deployment": group({
                "group sub mg tenant": group({"create": Deed.DEPLOY, "what-if": Deed.QUERY}, refine=_azure),
            }, refine=_azure),
        },
        values=f"{VALUES} -n -g --resource-group -o -l --subscription --ids -f", refine=_azure,
        dry_run="--dryrun", targets=azure,
    ),
    service("doctl", {
        "databases database db": {
            "get connection": Deed.REVEAL_SECRET,
            "user": {"get list": Deed.REVEAL_SECRET},
            "pool": {"get list": Deed.REVEAL_SECRET},
        },
        "registry": {"docker-config kubernetes-manifest": Deed.REVEAL_SECRET},
    }, values="-o"),
    service("azd", {"env": {"get-values get-value": Deed.REVEAL_SECRET}}, values="-o -e"),
    service(
        "oci ibmcloud aliyun openstack hcloud linode-cli vultr-cli scw civo exo yc databricks",
        values="-o", dry_run="--dry-run",
    ),

)
