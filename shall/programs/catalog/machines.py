"""Local virtual machines, throwaway clusters and hypervisors."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Prints, Remote, Unknown, marks
from shall.programs.shapes import NOTHING, command, exposed, passes_on, private_server, tool
from shall.programs.spec import Invocation, edit, run_shell
from shall.programs.targets import switched_cluster


def _kind_get(call: Invocation) -> Iterator[Effect]:
    if "kubeconfig" in call.operands:
        yield Prints(marks.SECRET)


# fmt: off
PROGRAMS = (
    tool("colima limactl orb orbctl multipass vagrant minikube", {
        "status list ls info version ip logs validate global-status docker-env": NOTHING,
        "start up stop halt suspend resume restart reload launch image addons":
            command(Deed.CONTAINERS, values="--listen-address", refine=exposed("--listen-address")),
        "service tunnel dashboard": private_server("", "--bind-address"),
        "kubectl": passes_on(),
        "delete destroy purge reset prune": Deed.DESTROY_DATA,
        "ssh shell": command(
            options={"-c --command": lambda text: (Remote("a virtual machine"), run_shell(text))},
            refine=lambda call: [] if call.has("-c --command") else [Unknown("a shell in a virtual machine")],
        ),
    }, values="-p --profile"),
    tool("kind ctlptl", {
        "get": _kind_get,
        "create": command(
            Deed.CONTAINERS, values="-n --name",
            refine=lambda call: [switched_cluster(f"kind-{call.value('-n --name', 'kind')}")],
        ),
        "load build": Deed.CONTAINERS,
        "export": command(Deed.CONTAINERS, options={"--kubeconfig": edit}),
        "delete": Deed.CHANGE_MACHINE,
    }),
    tool("k3d", {
        "cluster node image registry": {
            "list get": NOTHING,
            "create start stop import": Deed.CONTAINERS,
            "delete": Deed.CHANGE_MACHINE,
        },
    }),
    tool(
        "devcontainer",
        {"up build": command(Deed.CONTAINERS, when={"--push": Deed.PUBLISH}), "read-configuration": NOTHING},
    ),
    tool("ddev lando", {
        "start stop restart": command(Deed.CONTAINERS, when={"-R --remove-data": Deed.DESTROY_DATA}),
        "describe list info logs": NOTHING,
        "delete destroy import-db": Deed.DESTROY_DATA,
    }),
    tool("pvesh pvesm pvecm", {"get ls status list nodes": Deed.QUERY, "delete free": Deed.DESTROY_SERVICE}),
    tool("qemu-img", {"info check": NOTHING}),
    tool("virsh pct qm lxc incus VBoxManage", {
        """list status info dominfo showvminfo domblklist domifaddr dumpxml net-list pool-list pool-info
        vol-list listsnapshot pending""": Deed.QUERY,
        "config": lambda call: [
            Deed.CHANGE_SERVICE if call.operands[1:] and "show" not in call.operands else Deed.QUERY
        ],
        "destroy undefine delete unregistervm vol-delete": Deed.DESTROY_SERVICE,
        "start stop shutdown reboot restart": Deed.CHANGE_SERVICE,
    }),
)
