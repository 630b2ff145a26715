// The last run in which nobody answered. Its further asks are refused at once, with the way to approve them.
let unattended = null;

async function gate(api, { toolName, toolKind, toolCallId, params }, { agentId, sessionId, runId }) {
  const cwd = api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId);
  // Code mode shares the shell's name. The calls that its code makes come here one by one.
  const tool = { tool_name: toolKind === "code_mode_exec" ? toolKind : toolName, tool_input: params };
  const call = { session_id: sessionId, tool_use_id: toolCallId, cwd, can_ask: runId !== unattended, ...tool };
  const { decision, reason } = await before(call);
  if (decision === "deny") return { block: true, blockReason: reason };
  if (decision !== "ask") return undefined;
  const allowedDecisions = ["allow-once", "deny"];
  const onResolution = async (said) => {
    if (allowedDecisions.includes(said)) await answered(call, said === "allow-once");
    else unattended = runId ?? null;
  };
  return { requireApproval: { title: "shall", description: reason.slice(0, 512), allowedDecisions, onResolution } };
}

export default {
  id: "shall",
  name: "shall",
  register(api) {
    api.on("before_tool_call", (event, context) => gate(api, event, context), { timeoutMs: 60_000 });
    api.on("after_tool_call", ({ toolCallId }) => after(toolCallId));
  },
};
