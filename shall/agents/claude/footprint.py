"""Claude Code's files."""

from shall.agents.footprint import Footprint

SHELL_TOOLS = ("Bash", "Monitor")
FOOTPRINT = Footprint(
    folder=".claude",
    variable="CLAUDE_CONFIG_DIR",
    hook_file="settings.json",
    linked="settings.json",
    settings=".claude/settings.json .claude/settings.local.json .claude/hooks .claude/shall-history.jsonl "
    ".claude.json .mcp.json",
    internals=".claude/shall-history* .claude/plugins .claude/shell-snapshots .claude/session-env "
    ".claude/projects/*/*.jsonl .claude/projects/*/*/subagents .claude/remote-settings.json",
    secrets=".claude.json .claude/.claude.json .claude/.credentials.json",
    notes=".claude/projects/*/memory .claude/agent-memory .claude/plans .claude/todos .claude/tasks",
)
