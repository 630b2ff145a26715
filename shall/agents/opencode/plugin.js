export const Shall = async ({ client, directory }) => {
  let servers = [];
  const allowed = new Set();
  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { session_id: sessionID, tool_use_id: callID, cwd: directory, mcp_servers: servers };
      const answer = await before({ ...call, tool_name: tool, tool_input: args });
      allowed.delete(callID);
      if (!answer.passes) throw new Error(answer.reason);
      if (answer.decision === "allow") allowed.add(callID);
    },
    "tool.execute.after": async ({ callID }) => {
      allowed.delete(callID);
      await after(callID);
    },
    event: async ({ event: { type, properties: request } }) => {
      if (type === "permission.asked" && request.permission === "bash" && allowed.has(request.tool?.callID)) {
        const path = { id: request.sessionID, permissionID: request.id };
        await client.postSessionIdPermissionsPermissionId({ path, body: { response: "once" } });
      }
    },
  };
};
