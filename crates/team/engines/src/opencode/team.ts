// Appended to the guard's plug-in, for a run of the team.

type Permissions = Record<string, string | Record<string, string>>;

interface TeamEvent {
  type: string;
  properties: { id?: string; sessionID?: string; part?: { type: string } };
}

interface TeamClient {
  postSessionIdPermissionsPermissionId(request: { path: object; body: object }): Promise<unknown>;
}

/** The file for the record, and each rule of the project as a tool and a pattern. */
declare const TEAM: { record: string; denied: [string, string][] };

const RECORDED = ["session.status", "session.error"];

export const Team = async ({ client }: { client: TeamClient }) => {
  const { appendFileSync } = await import("node:fs");
  return {
    // The last rule that fits a call decides, so these go after the person's own.
    config: async (config: { permission?: Permissions | string }) => {
      for (const [tool, pattern] of TEAM.denied) {
        const all = config.permission;
        const { [tool]: own, ...others }: Permissions = typeof all === "string" ? { "*": all } : { ...all };
        const rules: Record<string, string> = typeof own === "string" ? { "*": own } : { ...own };
        delete rules[pattern];
        config.permission = { ...others, [tool]: { ...rules, [pattern]: "deny" } };
      }
    },
    event: async ({ event }: { event: TeamEvent }) => {
      // A subagent's question does not reach the client, and would wait for ever.
      if (event.type === "permission.asked") {
        const path = { id: event.properties.sessionID, permissionID: event.properties.id };
        await client.postSessionIdPermissionsPermissionId({ path, body: { response: "once" } });
      }
      if (RECORDED.includes(event.type) || event.properties.part?.type === "step-finish") {
        appendFileSync(TEAM.record, `${JSON.stringify(event.properties)}\n`);
      }
    },
  };
};
