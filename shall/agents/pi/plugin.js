// Shared with a second copy of this file, such as a project's, so that the person is asked once.
const approved = (globalThis[Symbol.for("shall.approved")] ??= new WeakSet());

export default function (pi) {
  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    const call = { session_id: ctx.sessionManager.getSessionId(), tool_use_id: toolCallId, cwd: ctx.cwd };
    Object.assign(call, { can_ask: ctx.hasUI, tool_name: toolName, tool_input: input });
    const { passes, decision, reason } = await before(call);
    if (passes) return undefined;
    if (decision !== "ask") return { block: true, reason };
    if (approved.has(input) || (await answered(call, await ctx.ui.confirm("Let it run?", reason)))) {
      approved.add(input);
      return undefined;
    }
    return { block: true, reason: `${reason}\nThe user said no.` };
  });
  pi.on("tool_result", ({ toolCallId }) => after(toolCallId));
}
