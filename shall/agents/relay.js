// Written by `shall install`, which replaces this file. It only relays calls: the policy is shall's.
import { spawn } from "node:child_process";

const HOOK = "";

// The calls that were let through, so that only their end is reported as a run.
const running = new Map();

// Never rejects. Any failure is a refusal, since most agents would take it for no objection.
function tell(name, call, seconds = 40) {
  return new Promise((resolve) => {
    let timer;
    const fail = (cause, advice = "Tell the user, who can run `shall doctor`.") => {
      clearTimeout(timer);
      resolve({ decision: "deny", reason: `shall: could not check this call (${cause}). ${advice}` });
    };
    try {
      const event = JSON.stringify({ hook_event_name: name, ...call });
      const hook = spawn("/bin/sh", ["-c", HOOK], { cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
      const chunks = [];
      timer = setTimeout(fail, seconds * 1000, `no verdict within ${seconds} s`, "Repeat the call once.");
      hook.on("error", (error) => fail(error.message));
      hook.stdout.on("data", (chunk) => chunks.push(chunk));
      hook.on("close", () => {
        try {
          const answer = JSON.parse(Buffer.concat(chunks).toString());
          if (!["allow", "pass", "ask", "deny"].includes(answer.decision)) throw new Error();
          clearTimeout(timer);
          resolve(answer);
        } catch {
          fail("the hook did not start or was killed; if shall has moved, install it again");
        }
      });
      hook.stdin.on("error", () => {});
      hook.stdin.end(event);
    } catch (error) {
      fail(error.message);
    }
  });
}

async function before(call, seconds) {
  const answer = await tell("PreToolUse", call, seconds);
  answer.passes = answer.decision === "allow" || answer.decision === "pass";
  // Some models give every call the same id.
  if (answer.passes) running.set(call.tool_use_id, call);
  else running.delete(call.tool_use_id);
  // A call that throws may never report its end.
  if (running.size > 1000) running.delete(running.keys().next().value);
  return answer;
}

async function answered(call, approved) {
  if (approved) running.set(call.tool_use_id, call);
  else await tell("Rejected", call);
  return approved;
}

async function after(id, seconds) {
  const call = running.get(id);
  if (running.delete(id)) await tell("PostToolUse", call, seconds);
}
