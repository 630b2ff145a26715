"""What a host's name says about where it is."""

import re

_THIS_MACHINE = re.compile(r"([\w-]+\.)*localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1?\]?|host\.docker\.internal")
# A socket, or a service of a compose file, which has no dot in its name.
_NEARBY = re.compile(r"|/.*|[\w-]+|[\w.-]+\.(test|localdomain|docker\.internal|orb\.local)")


def is_this_machine(host: str) -> bool:
    return _THIS_MACHINE.fullmatch(host) is not None


def is_local(host: str) -> bool:
    """Whether a server there is the developer's own."""
    return is_this_machine(host) or (_NEARBY.fullmatch(host) is not None and "prod" not in host)
