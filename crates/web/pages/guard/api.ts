import { bearer, bodyOf, createApi } from "../shared/http";
import type { components, paths } from "./generated/api";

type Schemas = components["schemas"];
export type Alert = Schemas["Alert"];
export type AlwaysAllow = Schemas["AlwaysAllow"];
export type Approval = Schemas["Approval"];
export type Effect = Schemas["Effect"];
export type Entry = Schemas["Entry"];
export type Explanation = Schemas["Explanation"];
export type FileChange = Schemas["FileChange"];
export type GuardStatus = Schemas["GuardStatus"];
export type HookHealth = Schemas["HookHealth"];
export type Resolution = Schemas["Resolution"];
export type Risk = Schemas["Risk"];
export type Series = Schemas["Series"];
export type Session = Schemas["Session"];
export type Step = Schemas["Step"];
export type StreamEvent = Schemas["StreamEvent"];

type Query<Path extends keyof paths> = paths[Path] extends { get: { parameters: { query?: infer Q } } }
  ? Q
  : never;

const { GET, POST } = createApi<paths>();

export const api = {
  checkToken: (token: string) => GET("/report/status", { headers: bearer(token) }),
  status: () => bodyOf(GET("/report/status")),
  hooks: async () => (await bodyOf(GET("/report/hooks"))).hooks,
  explain: (body: Schemas["Trial"]) => bodyOf(POST("/explain", { body })),

  approvals: () => bodyOf(GET("/approvals")),
  wholePreview: async (id: string) =>
    (await bodyOf(GET("/approvals/{id}", { params: { path: { id } } }))).preview,
  refuseAll: (approval_ids: string[]) => POST("/approvals/all/refuse", { body: { approval_ids } }),
  withdraw: (id: string) => POST("/approvals/{id}/withdraw", { params: { path: { id } } }),
  resolve: (approval_id: string, decision: Resolution) =>
    bodyOf(POST("/ahp/resolve", { body: { approval_id, decision } })),
  alwaysAllowed: async () => (await bodyOf(GET("/approvals/always"))).entries,
  revoke: (body: AlwaysAllow) => POST("/approvals/always/revoke", { body }),

  feed: (query: Query<"/report/feed">) => bodyOf(GET("/report/feed", { params: { query } })),
  summary: (query: Query<"/report/summary">) => bodyOf(GET("/report/summary", { params: { query } })),
  series: (query: Query<"/report/series">) => bodyOf(GET("/report/series", { params: { query } })),

  alerts: (query: Query<"/report/alerts">) => bodyOf(GET("/report/alerts", { params: { query } })),
  acknowledge: (id: string) =>
    POST("/report/alerts/{id}/acknowledge", { params: { path: { id } }, body: {} }),
  acknowledgeThrough: (through: string) => POST("/report/alerts/all/acknowledge", { body: { through } }),

  sessions: (query: Query<"/report/sessions">) => bodyOf(GET("/report/sessions", { params: { query } })),
  projects: async () => (await bodyOf(GET("/report/projects"))).projects,
  session: (id: string) =>
    bodyOf(GET("/report/session/{id}/risk", { params: { path: { id }, query: { limit: 1 } } })),
  release: (id: string) =>
    POST("/report/session/{id}/enforcement", { params: { path: { id } }, body: { action: "release" } }),

  steps: async (id: string) =>
    (await bodyOf(GET("/report/session/{id}/steps", { params: { path: { id } } }))).steps,
  diff: (id: string, number: number) =>
    bodyOf(GET("/report/steps/{id}/changes/{number}", { params: { path: { id, number } } })),
  restore: (body: Schemas["Restore"]) => bodyOf(POST("/approvals/restore", { body })),

  stream: (query: Query<"/report/stream">, signal: AbortSignal) =>
    bodyOf(GET("/report/stream", { params: { query }, parseAs: "stream", signal })),
};
