// What the whole page shows: the overview, kept current by the stream.

import { createSignal, createStore, useStore } from "../../shared/store";
import { type Connection, followStream } from "../../shared/stream";
import { SECOND } from "../../shared/time";
import { api, type Card, type Change, type Computer, type Conversation, insist, type Schemas } from "../api";
import { COACH } from "../coach/identity";
import { loadSavedValuesOf } from "./saved";

export type Team = Schemas["Overview"];

export const team = createStore<Team | undefined>(undefined);
export const connection = createStore<Connection>("connecting");

/** For views that ask the server again in place of applying changes. */
export const signals = {
  tasks: createSignal(),
  files: createSignal(),
  usage: createSignal(),
  blockers: createSignal(),
};

const listeners = new Set<(change: Change) => void>();

export function onChange(listener: (change: Change) => void, signal: AbortSignal) {
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

/** Only for views that are shown once the overview has come. */
export function useTeam(): Team {
  return useStore(team) as Team;
}

export function useAgentName(): (id: string) => string {
  const { agents } = useTeam();
  return (id) => agentName(agents, id);
}

export function agentName(agents: Team["agents"], id: string): string {
  return agents.find((agent) => agent.id === id)?.name ?? id;
}

/** Those that are not revoked, the default one first. The order never depends on which are online. */
export function usableComputers({ computers }: Team): Computer[] {
  const pairedAt = ({ is_built_in, paired_at }: Computer) =>
    is_built_in ? -1 : Date.parse(paired_at ?? "") || 0;
  return computers
    .filter(({ revoked }) => !revoked)
    .toSorted((one, other) => pairedAt(one) - pairedAt(other));
}

/** The server's defaults, without any agent that has been removed or renamed since the page was loaded. */
export function defaultsOf({ agents, default_agent, default_team }: Team): { agent: string; team: string[] } {
  const exists = (id: string) => agents.some((agent) => agent.id === id);
  const standIn = agents.find(({ id, role }) => role === "builder" && id !== COACH) ?? agents[0];
  const agent = exists(default_agent) ? default_agent : (standIn?.id ?? default_agent);
  const team = default_team.map((id) => (id === default_agent ? agent : id)).filter(exists);
  return { agent, team: [...new Set(team)] };
}

export function unreadIn({ id, last_number }: Conversation, { read }: Team): number {
  return Math.max(0, last_number - (read.find((mark) => mark.conversation === id)?.number ?? 0));
}

export function isOpen(card: Card, now: number): boolean {
  return !card.settled && Date.parse(card.ask.expires_at) > now;
}

/** The list with `item` in the place of the one with its id, or else at the end. */
export function put<T extends { id: string }>(list: T[], item: T): T[] {
  const index = list.findIndex(({ id }) => id === item.id);
  return index < 0 ? [...list, item] : list.with(index, item);
}

function changed(old: Team, change: Change): Team {
  switch (change.type) {
    case "conversation":
      return { ...old, conversations: put(old.conversations, change.conversation) };
    case "conversation_deleted":
      return {
        ...old,
        conversations: old.conversations.filter(({ id }) => id !== change.id),
        open_cards: old.open_cards.filter((card) => card.conversation !== change.id),
        agenda: old.agenda.filter((item) => item.conversation !== change.id),
        read: old.read.filter((mark) => mark.conversation !== change.id),
      };
    case "agent":
      return { ...old, agents: put(old.agents, change.agent) };
    case "agent_removed":
      return { ...old, agents: old.agents.filter(({ id }) => id !== change.id) };
    case "computer":
      return { ...old, computers: put(old.computers, change.computer) };
    case "computer_removed":
      return { ...old, computers: old.computers.filter(({ id }) => id !== change.id) };
    case "card":
      return { ...old, open_cards: put(old.open_cards, change.card).filter((card) => !card.settled) };
    case "agenda_item":
      return { ...old, agenda: put(old.agenda, change.item) };
    case "agenda_item_removed":
      return { ...old, agenda: old.agenda.filter(({ id }) => id !== change.id) };
    case "read": {
      if (change.person !== old.person) return old;
      const others = old.read.filter((mark) => mark.conversation !== change.mark.conversation);
      return { ...old, read: [...others, change.mark] };
    }
    default:
      return old;
  }
}

export function apply(change: Change) {
  const old = team.get();
  if (old) team.set(changed(old, change));
  for (const listener of listeners) listener(change);
  if (change.type === "task" || change.type === "task_deleted") signals.tasks.fire();
  if (["conversation", "agent", "computer", "agenda_item"].includes(change.type)) signals.blockers.fire();
  if (mayChangeFiles(change)) signals.files.fire();
  if (["run", "agent", "computer"].includes(change.type)) signals.usage.fire();
}

function mayChangeFiles(change: Change): boolean {
  if (change.type === "run_events") return change.events.some(({ event }) => event.type === "tool_result");
  return (
    change.type === "message" ||
    change.type === "computer" ||
    (change.type === "run" && !!change.run.ended_at)
  );
}

/** Loads the overview and follows its changes, until `signal` aborts or the server has dropped some. */
export async function follow(signal: AbortSignal, onReset: () => void) {
  const overview = await insist(api.overview, signal);
  team.set(overview);
  loadSavedValuesOf(overview);
  let { cursor } = overview;
  const stop = followStream<Schemas["Changes"]>({
    open: async ({ signal }) => (await api.stream(cursor, signal)).pipeThrough(endedBySilence()),
    onEvent(entry) {
      cursor = entry.cursor;
      for (const change of entry.changes) {
        if (change.type === "reset") onReset();
        else apply(change);
      }
    },
    onConnection(state) {
      connection.set(state);
      if (state === "live")
        for (const each of [signals.tasks, signals.files, signals.usage, signals.blockers]) each.fire();
    },
  });
  signal.addEventListener("abort", stop);
}

/** The server writes every 20 seconds. A connection that died in a laptop's sleep just goes quiet. */
const LONGEST_SILENCE = 50 * SECOND;

function endedBySilence(): TransformStream {
  let timer: ReturnType<typeof setTimeout>;
  return new TransformStream({
    transform(chunk, stream) {
      clearTimeout(timer);
      timer = setTimeout(() => stream.terminate(), LONGEST_SILENCE);
      stream.enqueue(chunk);
    },
  });
}
