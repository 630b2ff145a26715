"""Infrastructure as code: Terraform and its kin, Pulumi, the CDKs and Ansible."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Prints, Remote, Run, Target, Unknown, marks
from shall.programs.shapes import (
    NOTHING,
    Table,
    command,
    formatter,
    group,
    linter,
    output,
    screened,
    tool,
    worker,
)
from shall.programs.spec import Invocation, add_to, edit, run_shell
from shall.programs.targets import aws, workspace
from shall.programs.verbs import setting

_PUBLIC_OUTPUT = re.compile(
    r"(?i)(^|_|-)(ids?|arns?|names?|ips?|address(es)?|urls?|endpoints?|hosts?|hostnames?|fqdn|ports?|regions?"
    r"|zones?|dns|domain|bucket|cidrs?|blocks?|version|email|location|path|tags?|count|subnets?|servers)$"
)


def _output(call: Invocation) -> Iterator[Effect]:
    """An output is shown even if it is marked as sensitive, when it is asked for by name or as JSON."""
    yield Deed.QUERY
    yield from setting(call)
    is_whole = call.path[-1] == "show" or not call.operands
    if call.has("-show-sensitive") or (call.has("-json") and is_whole):
        yield Prints(marks.SECRET)
    elif not is_whole and call.path[-1] == "output" and not _PUBLIC_OUTPUT.search(call.operands[0][:200]):
        yield Unknown(f"the output {call.operands[0]}, which is shown even if it is sensitive")


def _select(call: Invocation) -> Iterator[Effect]:
    yield Deed.CHANGE_SERVICE
    yield Target("workspace", "".join(call.operands[-1:]) or marks.UNKNOWN, selects=True)


def _in_every_module(call: Invocation) -> Iterator[Effect]:
    yield Run(("terragrunt", *call.operands))


def _ad_hoc(call: Invocation) -> Iterator[Effect]:
    module = call.value("-m --module-name", "command").rpartition(".")[2]
    if module == "debug":
        yield Unknown("the hosts' variables, which may hold secrets")
    elif call.has("--list-hosts") or module in ("ping", "setup", "gather_facts"):
        yield Deed.QUERY
    elif module in ("command", "shell", "raw"):
        yield from (Remote(" ".join(call.operands[:1])), run_shell(call.value("-a --args")))
    else:
        yield Deed.DESTROY_SERVICE if "state=absent" in call.value("-a --args") else Deed.CHANGE_SERVICE


# fmt: off
_TERRAFORM: Table = {
    "init get": command(Deed.WORK, when={"-migrate-state -force-copy": Deed.CHANGE_SERVICE}),
    "validate graph modules metadata": Deed.WORK,
    "providers": group({"mirror": command(Deed.WORK, operands=add_to)}, does=Deed.WORK),
    "console": lambda call: [
        Deed.REVEAL_SECRET if re.search("nonsensitive|password|secret|token", call.stdin or "") else Deed.WORK
    ],
    "fmt hclfmt": formatter(check="-check", values="-write"),
    "plan": command(Deed.QUERY, switches="-destroy", options={"-out": output}),
    "show output": command(switches="-json -raw -no-color -show-sensitive", refine=_output),
    "apply": command(
        Deed.DEPLOY, when={"-destroy": Deed.DESTROY_SERVICE, "-refresh-only": Deed.CHANGE_SERVICE},
    ),
    "destroy": Deed.DESTROY_SERVICE,
    "import refresh taint untaint force-unlock test": Deed.CHANGE_SERVICE,
    "state": {
        "list show": Deed.QUERY,
        "pull": Deed.REVEAL_SECRET,
        "mv replace-provider": Deed.CHANGE_SERVICE,
        "rm push": command(Deed.DESTROY_SERVICE, dry_run="-dry-run"),
    },
    "workspace": {"list show": Deed.QUERY, "select new": _select, "delete": Deed.DESTROY_SERVICE},
}

PROGRAMS = (
    tool(
        "terraform tofu", _TERRAFORM, single_dash=True, options={"-chdir": Enter}, targets=workspace,
        examples={
            "terraform -chdir=infra plan -destroy": [Enter("infra"), Deed.QUERY, Target("workspace")],
            "terraform apply --destroy": [Deed.DESTROY_SERVICE, Target("workspace")],
        },
    ),
    tool("terragrunt", {
        **_TERRAFORM,
        "run-all run": command(flags_end_at=0, refine=_in_every_module),
    }, single_dash=True, targets=workspace),
    linter("tflint"),
    worker("tfsec terrascan checkov terraform-docs infracost cfn-lint cfn-guard cfn_nag ansible-lint"),
    tool(
        "pulumi",
        {
            "preview pre whoami about logs": Deed.QUERY,
            "up update watch": Deed.DEPLOY,
            "destroy down dn": Deed.DESTROY_SERVICE,
            "refresh import cancel": Deed.CHANGE_SERVICE,
            "install new": Deed.INSTALL,
            "plugin": {"ls": NOTHING},
            "stack": group({
                "ls output history graph export": Deed.QUERY,
                "select init rename import": Deed.CHANGE_SERVICE,
                "rm": Deed.DESTROY_SERVICE,
            }),
            "config": group({"get": _output, "set rm": Deed.WORK}),
            "state": group({"delete": Deed.DESTROY_SERVICE}, does=Deed.CHANGE_SERVICE),
        },
        values="-s --stack", options={"-C --cwd": Enter}, dry_run="--preview-only",
        when={"--show-secrets": Deed.REVEAL_SECRET},
    ),
    tool("cdk cdktf cdk8s sst sam serverless sls", {
        "synth synthesize build package validate init get doctor context types": worker(""),
        "print": Unknown("the settings with their variables filled in, which may hold secrets"),
        "diff ls list info logs traces metrics": Deed.QUERY,
        "local offline": Deed.SERVE,
        "secret secrets": {"list get": Deed.REVEAL_SECRET},
        "deploy bootstrap watch sync dev rollback publish": Deed.DEPLOY,
        "invoke": group({"local": Deed.WORK}, does=Deed.CHANGE_SERVICE),
        "destroy remove delete": Deed.DESTROY_SERVICE,
    }, values="--profile --aws-profile --stage --region -a --app -c --context", targets=aws),
    tool("packer", {
        "validate init inspect": Deed.WORK,
        "fmt": formatter(check="-check"),
        "build": Deed.CHANGE_SERVICE,
    }, single_dash=True),
    tool("promtool amtool", {"check check-config test": Deed.WORK, "query": Deed.QUERY}),
    tool("puppet", {"parser epp": Deed.WORK, "apply agent": command(Deed.DEPLOY, dry_run="--noop")}),
    tool("bicep", {"build lint format decompile restore": Deed.WORK, "publish": Deed.PUBLISH}),
    screened(
        "ansible-playbook ansible-pull", Deed.DEPLOY, values="-i -e -l -t -u",
        when={"-C --check": Deed.QUERY, "--syntax-check --list-tasks --list-hosts --list-tags": NOTHING},
    ),
    screened(
        "ansible", values="-m --module-name -a --args -i --inventory -e -l -u -f", refine=_ad_hoc,
        examples={"ansible web -a uptime": [Remote("web"), run_shell("uptime")]},
    ),
    screened("ansible-doc ansible-config"),
    screened(
        "ansible-inventory", values="-i --inventory",
        when={"--list --host --vars": Unknown("the hosts' variables, which may hold secrets")},
    ),
    tool("ansible-galaxy", {
        "install": Deed.INSTALL,
        "list search info": Deed.QUERY,
        "collection role": {
            "install init build": Deed.INSTALL,
            "list search info": NOTHING,
            "publish": Deed.PUBLISH,
        },
    }, options={"-p --roles-path --collections-path": add_to}),
    tool("ansible-vault", {"view decrypt": Deed.REVEAL_SECRET, "encrypt rekey": command(operands=edit)}),
    tool("molecule", {"test lint syntax converge verify create destroy list": Deed.CONTAINERS}),
    tool("kamal mina dep", {
        "details audit version": Deed.QUERY,
        "config secrets": Deed.REVEAL_SECRET,
        "remove": Deed.DESTROY_SERVICE,
    }, does=Deed.DEPLOY),
)
