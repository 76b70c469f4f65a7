import { bearer, bodyOf, createApi, HttpError, token, UNAUTHORIZED } from "../shared/http";
import { language } from "../shared/i18n";
import { SECOND } from "../shared/time";
import type { components, paths } from "./generated/api";

export type Schemas = components["schemas"];
export type Agent = Schemas["Agent"];
export type Attachment = Schemas["Attachment"];
export type Card = Schemas["Card"];
export type Change = Schemas["Change"];
export type Computer = Schemas["Computer"];
export type Conversation = Schemas["Conversation"];
export type Engine = Schemas["Engine"];
export type Message = Schemas["Message"];
export type Run = Schemas["Run"];
export type Task = Schemas["Task"];

export const { GET, POST } = createApi<paths>();

export const api = {
  checkToken: (token: string) => POST("/api/overview", { body: {}, headers: bearer(token) }),
  overview: () => bodyOf(POST("/api/overview", { body: {} })),
  blockers: () => bodyOf(POST("/api/blockers", { body: {} })),
  stream: (cursor: number, signal: AbortSignal) =>
    bodyOf(GET("/api/stream", { params: { query: { cursor } }, parseAs: "stream", signal })),

  create: (body: Schemas["CreateConversation"]) => bodyOf(POST("/api/conversations/create", { body })),
  update: (body: Schemas["UpdateConversation"]) => bodyOf(POST("/api/conversations/update", { body })),
  remove: (conversation: string) => POST("/api/conversations/delete", { body: { conversation } }),
  markRead: (body: Schemas["MarkRead"]) => POST("/api/conversations/read", { body }),
  stop: (conversation: string) => POST("/api/conversations/stop", { body: { conversation } }),
  retry: (body: Schemas["Retry"]) => POST("/api/conversations/retry", { body }),
  diff: (conversation: string) => bodyOf(POST("/api/conversations/diff", { body: { conversation } })),
  undo: (body: Schemas["UndoTurn"]) => bodyOf(POST("/api/runs/undo", { body })),
  merge: (conversation: string) => bodyOf(POST("/api/conversations/merge", { body: about(conversation) })),
  review: (conversation: string, action: Schemas["ReviewAction"]) =>
    bodyOf(POST("/api/conversations/review", { body: { ...about(conversation), action } })),
  comment: (body: Schemas["SendComments"]) => POST("/api/conversations/comment", { body }),
  jobs: (body: Schemas["ListJobs"]) => bodyOf(POST("/api/jobs/list", { body })),

  timeline: (body: Schemas["GetTimeline"]) => bodyOf(POST("/api/messages/list", { body })),
  send: (body: Schemas["SendMessage"]) => bodyOf(POST("/api/messages/send", { body })),
  deleteMessage: (message: string) => POST("/api/messages/delete", { body: { message } }),
  search: (body: Schemas["Search"]) => bodyOf(POST("/api/search", { body })),
  runEvents: (body: Schemas["GetRunEvents"]) => bodyOf(POST("/api/runs/events", { body })),
  losses: (card: string) => bodyOf(POST("/api/cards/losses", { body: { card } })),
  settle: (body: Schemas["Settle"]) => POST("/api/cards/settle", { body }),

  upload: (id: string, file: File) =>
    bodyOf(
      POST("/api/attachments", {
        params: { query: { id, name: file.name } },
        headers: { "content-type": "application/octet-stream" },
        body: file,
        bodySerializer: () => file,
      }),
    ),
  download: (id: string) =>
    bodyOf(GET("/api/attachments/{id}", { params: { path: { id } }, parseAs: "blob" })),

  tasks: async (conversation: string) =>
    (await bodyOf(POST("/api/tasks/list", { body: { conversation } }))).tasks,
  addTask: (body: Schemas["AddTask"]) => POST("/api/tasks/create", { body }),
  moveTask: (body: Schemas["MoveTask"]) => POST("/api/tasks/change", { body }),
  editTask: (body: Schemas["EditTask"]) => POST("/api/tasks/edit", { body }),
  deleteTask: (body: Schemas["DeleteTask"]) => POST("/api/tasks/delete", { body }),

  saveAgent: (agent: Agent) => bodyOf(POST("/api/agents/save", { body: { agent } })),
  renameAgent: (body: Schemas["RenameAgent"]) => bodyOf(POST("/api/agents/rename", { body })),
  removeAgent: (agent: string) => POST("/api/agents/remove", { body: { agent } }),
  memory: (agent: string) => bodyOf(POST("/api/agents/memory", { body: { agent } })),
  saveMemory: (body: Schemas["SaveMemory"]) => bodyOf(POST("/api/agents/memory/save", { body })),

  offerPairing: () => bodyOf(POST("/api/computers/offer", { body: {} })),
  revoke: (computer: string) => POST("/api/computers/revoke", { body: { computer } }),
  renameComputer: (body: Schemas["RenameComputer"]) => POST("/api/computers/rename", { body }),
  removeComputer: (computer: string) => POST("/api/computers/remove", { body: { computer } }),
};

/** A new request to a conversation's computer, which answers in the page's language. */
function about(conversation: string) {
  return { id: newId(), conversation, language: language.get() };
}

/** Not `crypto.randomUUID`, which a page that is neither local nor encrypted does not have. */
export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const CONFLICT = 409;
const TOO_MANY_REQUESTS = 429;

export function isConflict(error: unknown): boolean {
  return error instanceof HttpError && error.status === CONFLICT;
}

/**
 * Makes a call until the server takes it or refuses it for good. Every call is safe to repeat, but only
 * under the login that began it.
 */
export async function insist<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const login = token.get();
  function throwIfUnwanted() {
    signal?.throwIfAborted();
    if (token.get() !== login) throw new HttpError(UNAUTHORIZED, "the login has ended");
  }
  for (;;) {
    try {
      const answer = await call();
      throwIfUnwanted();
      return answer;
    } catch (error) {
      if (error instanceof HttpError && error.status < 500 && error.status !== TOO_MANY_REQUESTS) throw error;
    }
    await new Promise((resume) => setTimeout(resume, SECOND));
    throwIfUnwanted();
  }
}
