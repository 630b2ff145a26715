// Cline runs the call if a hook takes 3 s, and drops a plugin that fails five times.
const SECONDS = 2.5;
let workspace;

export default {
  name: "shall",
  manifest: { capabilities: ["hooks"] },
  setup(api, context) {
    workspace = context?.workspaceInfo?.rootPath;
    // Starts shall ahead of the first call.
    tell("SessionStart", { cwd: workspace ?? process.cwd() });
  },
  hooks: {
    async beforeTool({ snapshot, toolCall: { toolCallId, toolName }, input }) {
      const call = { session_id: snapshot?.conversationId, tool_use_id: toolCallId, workspace, cwd: process.cwd() };
      const answer = await before({ ...call, tool_name: toolName, tool_input: input }, SECONDS);
      if (!answer.passes) return { skip: true, reason: answer.reason };
      return answer.decision === "allow" ? { policy: { autoApprove: true } } : undefined;
    },
    afterTool: ({ toolCall }) => after(toolCall.toolCallId, SECONDS),
  },
};
