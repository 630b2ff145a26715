"""Infrastructure as code: Terraform and its kin, Pulumi, the CDKs and Ansible."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Remote, Run, Target, marks
from shall.effects.intent import names_a_secret
from shall.programs.shapes import (
    NOTHING,
    Table,
    command,
    formatter,
    group,
    linter,
    output,
    plain,
    tool,
    worker,
)
from shall.programs.spec import Invocation, edit, run_shell
from shall.programs.targets import aws, workspace


def _output(call: Invocation) -> Iterator[Effect]:
    """An output that is asked for by name is shown even if it is marked as sensitive."""
    secret = call.has("-show-sensitive") or any(map(names_a_secret, call.operands))
    yield Deed.REVEAL_SECRET if secret else Deed.QUERY


def _select(call: Invocation) -> Iterator[Effect]:
    yield Deed.CHANGE_SERVICE
    yield Target("workspace", "".join(call.operands[-1:]) or marks.UNKNOWN, selects=True)


def _in_every_module(call: Invocation) -> Iterator[Effect]:
    yield Run(("terragrunt", *call.operands))


def _ad_hoc(call: Invocation) -> Iterator[Effect]:
    module = call.value("-m --module-name", "command").rpartition(".")[2]
    if call.has("--list-hosts") or module in ("ping", "setup", "gather_facts", "debug"):
        yield Deed.QUERY
    elif module in ("command", "shell", "raw"):
        yield from (Remote(" ".join(call.operands[:1])), run_shell(call.value("-a --args")))
    else:
        yield Deed.DESTROY_SERVICE if "state=absent" in call.value("-a --args") else Deed.CHANGE_SERVICE


# fmt: off
_TERRAFORM: Table = {
    "init get": command(Deed.WORK, when={"-migrate-state -force-copy": Deed.CHANGE_SERVICE}),
    "validate graph providers console modules metadata": Deed.WORK,
    "fmt hclfmt": formatter(check="-check", values="-write"),
    "plan": command(Deed.QUERY, options={"-out": output}),
    "show": Deed.QUERY,
    "output": _output,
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
        "synth synthesize build package validate init get print doctor context types": worker(""),
        "diff ls list info logs traces metrics": Deed.QUERY,
        "local offline": Deed.SERVE,
        "deploy bootstrap watch sync dev rollback publish": Deed.DEPLOY,
        "invoke": group({"local": Deed.WORK}, does=Deed.CHANGE_SERVICE),
        "destroy remove delete": Deed.DESTROY_SERVICE,
    }, values="--profile --aws-profile --stage --region -a --app -c --context", targets=aws),
    tool("packer", {
        "validate init inspect": Deed.WORK,
        "fmt": formatter(check="-check"),
        "build": Deed.CHANGE_SERVICE,
    }, single_dash=True),
    tool("bicep", {"build lint format decompile restore": Deed.WORK, "publish": Deed.PUBLISH}),
    plain(
        "ansible-playbook ansible-pull", Deed.DEPLOY, values="-i -e -l -t -u",
        when={"-C --check": Deed.QUERY, "--syntax-check --list-tasks --list-hosts --list-tags": NOTHING},
    ),
    plain(
        "ansible", values="-m --module-name -a --args -i --inventory -e -l -u -f", refine=_ad_hoc,
        examples={"ansible web -a uptime": [Remote("web"), run_shell("uptime")]},
    ),
    plain("ansible-inventory ansible-doc ansible-config"),
    tool("ansible-galaxy", {
        "install": Deed.INSTALL,
        "list search info": Deed.QUERY,
        "collection role": {"install init build": Deed.INSTALL, "list": NOTHING, "publish": Deed.PUBLISH},
    }),
    tool("ansible-vault", {"view decrypt": Deed.REVEAL_SECRET, "encrypt rekey": command(operands=edit)}),
    tool("molecule", {"test lint syntax converge verify create destroy list": Deed.CONTAINERS}),
    tool("kamal mina dep", {
        "config details audit version": Deed.QUERY,
        "remove": Deed.DESTROY_SERVICE,
    }, does=Deed.DEPLOY),
)
