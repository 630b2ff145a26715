"""Go's module settings, from variables and from what `go env -w` saved."""

from shall.sandbox.registries.carried import CarriedSettings

_NAMES = ("GOPROXY", "GOPRIVATE", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOINSECURE", "GOVCS", "GOTOOLCHAIN")


def carry_go(carried: CarriedSettings) -> None:
    env = carried.outside.env
    files = [f"{carried.config_home}/go/env", "Library/Application Support/go/env"]
    if own := env.get("GOENV"):
        files = [] if own == "off" else [own]
    saved = dict(
        line.strip().partition("=")[::2] for file in files for line in carried.read(file).splitlines()
    )
    for name in _NAMES:
        if value := env.get(name) or saved.get(name):
            carried.variables[name] = carried.addresses(value)
