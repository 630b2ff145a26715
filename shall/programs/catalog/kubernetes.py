"""kubectl, Helm and the other clients of a cluster."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Read, Remote, Run, Target, Unknown, Write, marks
from shall.effects.intent import suggests_production
from shall.programs.shapes import (
    NOTHING,
    bare,
    command,
    fetched_to,
    group,
    output,
    passes_on,
    private_server,
    screened,
    tool,
    worker,
)
from shall.programs.spec import Invocation, add_to, read_tree
from shall.programs.targets import aws, cluster, switched_cluster
from shall.programs.verbs import service

_PLACE = "-n --namespace --context --kube-context --kubeconfig --cluster"
_RELEASE_SECRETS = Unknown("a release's values and manifests, which hold its secrets")
_SECRETS = ("secret", "secrets")
_PODS = frozenset(("pod", "pods", "po", "job", "jobs"))
_ACCESS = frozenset(("rolebinding", "clusterrolebinding", "role", "clusterrole"))


def _kinds(call: Invocation) -> set[str]:
    """`pods,secrets` and `secret/a pod/b` name two kinds each."""
    words = [*call.operands[:1], *(word for word in call.operands[1:] if "/" in word)]
    return {kind.partition("/")[0].partition(".")[0].lower() for word in words for kind in word.split(",")}


def _is_live(call: Invocation) -> bool:
    return any(map(suggests_production, call.values(f"{_PLACE} -f --filename -k --kustomize")))


def _get(call: Invocation) -> Iterator[Effect]:
    named = [*_kinds(call), *call.values("--raw -f --filename")]
    secrets = any(
        re.search(r"(?<![a-z])secrets?(?![a-z])", name) or marks.is_opaque(name[:1]) for name in named
    )
    shows_values = call.value("-o --output", "wide") not in ("wide", "name") or call.has("--template --raw")
    yield Deed.REVEAL_SECRET if secrets and shows_values else Deed.QUERY
    if re.search(r"/(proxy|exec|attach)\b(?!/(metrics|stats|healthz))", call.value("--raw")):
        yield Unknown("a request that the cluster passes on")


def _describe(call: Invocation) -> Iterator[Effect]:
    """Of a secret's values it shows only a service account's token."""
    of_secrets = not _kinds(call).isdisjoint(_SECRETS)
    yield Deed.REVEAL_SECRET if of_secrets and "token" in " ".join(call.operands) else Deed.QUERY


def _last_applied(call: Invocation) -> Iterator[Effect]:
    yield (Deed.QUERY if call.operands and _kinds(call).isdisjoint(_SECRETS) else Deed.REVEAL_SECRET)


def _release_status(call: Invocation) -> Iterator[Effect]:
    yield Deed.QUERY
    if call.value("-o --output", "table") != "table":
        yield _RELEASE_SECRETS


def _change(call: Invocation) -> Iterator[Effect]:
    if call.has("--prune") or (call.has("--force") and call.path[-1] in ("replace", "apply")):
        yield Deed.DESTROY_SERVICE
    elif _kinds(call) & _ACCESS:
        yield Deed.CHANGE_ACCESS
    else:
        yield Deed.DEPLOY if _is_live(call) else Deed.CHANGE_SERVICE


def _delete(call: Invocation) -> Iterator[Effect]:
    """A pod's controller brings it back, so deleting one by name is a restart."""
    named = bool(call.operands) and all(map(marks.is_known, call.operands)) and not call.has("--all -A")
    restart = named and _kinds(call) <= _PODS and not _is_live(call)
    yield Deed.CHANGE_SERVICE if restart else Deed.DESTROY_SERVICE


def _in_pod(call: Invocation) -> Iterator[Effect]:
    yield Remote(call.operands[0] if call.operands else "a pod")
    words = call.operands[1 if call.dashes_at is None else call.dashes_at :]
    yield Run(tuple(words)) if words else Deed.CHANGE_SERVICE


def _copy(call: Invocation) -> Iterator[Effect]:
    if len(call.operands) != 2:
        yield Unknown("where the copy goes")
    elif ":" in call.operands[1]:
        yield from (read_tree(call.operands[0]), Deed.CHANGE_SERVICE)
    else:
        yield from (Deed.QUERY, fetched_to(call.operands[1], call.operands[0]))


def _use_context(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield Deed.CHANGE_MACHINE
        if not call.has("-d") and "=" not in call.operands[0]:
            yield switched_cluster(call.operands[0])


# fmt: off
_CLUSTER = cluster("--context --kube-context --cluster --server --kube-apiserver")
_CURRENT = Target("cluster")

PROGRAMS = (
    tool(
        "kubectl oc k kubecolor",
        {
            "get": command(values="--raw", switches="-w --watch --show-labels", refine=_get),
            "top explain events api-resources api-versions version diff wait status": Deed.QUERY,
            "describe": _describe,
            "cluster-info": group({"dump": Unknown("every pod's variables and logs")}, does=Deed.QUERY),
            "argo": {"rollouts": {"get list status": Deed.QUERY, "promote undo": Deed.DEPLOY}},
            "whoami": command(Deed.QUERY, when={"-t --show-token": Deed.REVEAL_SECRET}),
            "plugin krew": {"list search": NOTHING},
            "tree": Deed.QUERY,
            "ctx": _use_context,
            "logs": command(Deed.QUERY, switches="-f -p"),
            "kustomize completion options": Deed.WORK,
            "auth": {"can-i whoami": Deed.QUERY, "reconcile": Deed.CHANGE_ACCESS},
            "apply": group({"view-last-applied": _last_applied}, refine=_change),
            "replace patch edit set scale autoscale label annotate expose cordon uncordon taint":
                _change,
            "create": group({"token": Deed.REVEAL_SECRET}, refine=_change, options={
                "--from-file --from-env-file": lambda source: Read(source.rpartition("=")[2]),
            }),
            "rollout": {"status history": Deed.QUERY, "restart undo pause resume": _change},
            "delete": _delete,
            "drain": Deed.DESTROY_SERVICE,
            "exec run debug rsh": _in_pod,
            "attach": Deed.INTERACTIVE,
            "cp": _copy,
            "port-forward": private_server("", "--address"),
            "proxy": private_server(
                "", "--address", when={"--disable-filter": Deed.LISTEN},
                options={"--accept-hosts": lambda hosts: Deed.LISTEN, "-w --www": read_tree},
            ),
            "certificate": Deed.CHANGE_ACCESS,
            "login": (Deed.CHANGE_MACHINE, switched_cluster()),
            "config": group({
                "view": command(when={"--raw --flatten": Deed.REVEAL_SECRET}),
                "current-context get-contexts get-clusters get-users": NOTHING,
                "use-context use": _use_context,
            }, does=Deed.CHANGE_MACHINE),
        },
        values=f"""{_PLACE} -o --output -l --selector -f --filename -k --kustomize -c --container --user --as
            -s --server --token --request-timeout --field-selector --sort-by --template --image -p --patch
            --type""",
        switches="-A --all-namespaces --all -i --stdin -t --tty --rm --force -R --recursive --overwrite",
        dry_run="--dry-run", targets=cluster("--context --cluster -s --server"),
        examples={
            "kubectl get secrets": [Deed.QUERY, _CURRENT],
            "kubectl get cm,secret -oyaml": [Deed.REVEAL_SECRET, _CURRENT],
            "kubectl -n get delete ns x": [Deed.DESTROY_SERVICE, _CURRENT],
            "kubectl delete pod web-0": [Deed.CHANGE_SERVICE, _CURRENT],
            "kubectl --context prod-eu apply -f k8s": [Deed.DEPLOY, Target("cluster", "prod-eu")],
            "kubectl exec -it db-0 -c db -- ls -l": [Remote("db-0"), Run(("ls", "-l")), _CURRENT],
        },
    ),
    tool("helm", {
        "list ls history hist search show inspect env version diff": Deed.QUERY,
        "status": command(values="-o --output", refine=_release_status),
        "get": group({"manifest all hooks values": (Deed.QUERY, _RELEASE_SECRETS)}, does=Deed.QUERY),
        "template lint dependency dep unittest verify": worker(""),
        "package pull fetch": worker("", {"-d --destination --untardir": add_to}),
        "create": command(Deed.WORK, operands=add_to),
        "repo": {"list ls": NOTHING, "add update up": Deed.INSTALL, "remove rm": Deed.CHANGE_MACHINE},
        "install upgrade rollback": Deed.DEPLOY,
        "test": Deed.CHANGE_SERVICE,
        "uninstall delete del un": Deed.DESTROY_SERVICE,
        "push": Deed.PUBLISH,
        "plugin": group({"list": NOTHING}, does=Deed.INSTALL_GLOBALLY),
    }, values=f"{_PLACE} --kube-apiserver", dry_run="--dry-run", targets=_CLUSTER),
    tool("helmfile", {
        "diff list status": Deed.QUERY,
        "template lint build deps": Deed.WORK,
        "apply sync": Deed.DEPLOY,
        "destroy delete": Deed.DESTROY_SERVICE,
    }, values=f"{_PLACE} -e --environment -f --file -l --selector", targets=_CLUSTER),
    tool("kustomize", {"build create edit cfg": worker("", options={"-o": output})}),
    worker("kubeconform kubeval kube-linter kube-score kubesec conftest pluto polaris kyverno"),
    screened("stern kubetail popeye", Deed.QUERY, values=_PLACE, targets=_CLUSTER),
    screened("k9s", Deed.INTERACTIVE, values=_PLACE, targets=_CLUSTER),
    screened("kubectx", refine=_use_context),
    screened("kubens", refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
    screened(
        "kubeseal", Deed.QUERY, options={"-f --secret-file": Read, "-w --sealed-secret-file": Write},
        when={"--recovery-unseal": Deed.REVEAL_SECRET},
    ),
    tool("skaffold tilt devspace", {
        "build render test diagnose": Deed.CONTAINERS,
        "get logs": NOTHING,
        "dev debug up ci down": Deed.CHANGE_SERVICE,
        "run deploy apply": Deed.DEPLOY,
        "delete purge": Deed.DESTROY_SERVICE,
    }, values=_PLACE, targets=_CLUSTER),
    service("argocd", {
        "app": {"sync rollback": Deed.DEPLOY, "manifests resources": Deed.QUERY},
    }, values="--server --argocd-context", dry_run="--dry-run"),
    service("talosctl omnictl", {
        "get": lambda call: [
            Deed.REVEAL_SECRET if re.search(
                "^mc$|machineconfig|secret", " ".join(call.operands),
            ) else Deed.QUERY
        ],
        "dmesg services members containers disks memory processes": Deed.QUERY,
        "kubeconfig": (Deed.CHANGE_MACHINE, switched_cluster()),
    }, values="-n --nodes -e --endpoints -f -o -c", dry_run="--dry-run"),
    service("nomad consul", {
        "var": {"get": Deed.REVEAL_SECRET},
        "acl": {"token": {"list read self info": Deed.REVEAL_SECRET}},
    }, single_dash=True, when={"-purge": Deed.DESTROY_SERVICE}),
    service("kubeadm", {"token": {"list": Deed.REVEAL_SECRET}}, dry_run="--dry-run", targets=_CLUSTER),
    tool("crictl", {"ps pods images logs stats info": NOTHING}),
    tool("k3s microk8s", {"kubectl helm crictl": passes_on(), "status": NOTHING}),
    tool("kompose", {"convert": worker("", {"-o": output})}),
    service(
        "flux istioctl linkerd cilium velero argo tkn kn clusterctl kapp cmctl vcluster",
        {"build analyze trace proxy-status proxy-config": Deed.QUERY}, groups="restore schedule",
        values=f"{_PLACE} -f -o", dry_run="--dry-run", targets=_CLUSTER,
    ),
    service("eksctl", values="-n -f -o", dry_run="--dry-run", targets=aws),
    service("kops rancher", values="-n -f -o", dry_run="--dry-run"),
)
