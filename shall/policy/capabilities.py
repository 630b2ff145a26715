"""The capabilities: broad names for what findings do, by which a user can set levels."""

YAH_CAPABILITIES = {
    "net-egress": "Makes outbound network connections",
    "net-ingress": "Listens for inbound connections",
    "pipe-to-shell": "Pipes data into a shell interpreter",
    "git-remote-modify": "Modifies git remote configuration",
    "write-inside-repo": "Writes files inside the project",
    "write-outside-repo": "Writes files outside the project",
    "delete-inside-repo": "Deletes files inside the project",
    "delete-outside-repo": "Deletes files outside the project",
    "read-secret-path": "Reads files that hold secrets",
    "history-rewrite": "Rewrites git history",
    "exec-dynamic": "Runs code that is given as text",
    "process-signal": "Sends signals to processes",
    "privilege-escalation": "Escalates privileges",
    "package-install": "Installs packages",
}
CAPABILITIES = YAH_CAPABILITIES | {
    "data-change": "Changes data in a database",
    "data-destroy": "Destroys data or infrastructure",
    "discard-work": "Discards work that may exist nowhere else",
    "exec-fetched": "Runs downloaded or decoded code",
    "exec-remote": "Runs commands on another host",
    "exec-unknown": "Runs something that the rules do not know",
    "machine-change": "Changes this machine's settings or services",
    "release": "Merges, publishes or deploys",
    "secret-expose": "Prints, stages or sends secrets",
    "self-modify": "Changes shall or the agent's settings",
    "service-change": "Changes something on another machine",
}
