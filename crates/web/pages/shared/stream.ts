export type Connection = "connecting" | "live" | "offline";

const RETRY_DELAY = 1000;

interface Follower<Event> {
  /** Opens a stream of server-sent events with JSON data. */
  open(options: { isVisible: boolean; signal: AbortSignal }): Promise<ReadableStream<BufferSource>>;
  onEvent(event: Event): void;
  onConnection(connection: Connection): void;
}

/**
 * Keeps a stream open until the result is called, and opens it anew when the tab is hidden or shown.
 * Hidden tabs take turns, since a browser allows one server only six connections.
 */
export function followStream<Event>(follower: Follower<Event>): () => void {
  let turn = new AbortController();

  function restart() {
    turn.abort();
    turn = new AbortController();
    const [signal, isVisible] = [turn.signal, document.visibilityState === "visible"];
    const follow = () => keepOpen(follower, isVisible, signal);
    if (isVisible || !isSecureContext) follow();
    // The request fails only when it is aborted while waiting for its turn.
    else navigator.locks.request("hidden-tab-stream", { signal }, follow).catch(() => {});
  }

  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    turn.abort();
  };
}

async function keepOpen<Event>(follower: Follower<Event>, isVisible: boolean, signal: AbortSignal) {
  while (!signal.aborted) {
    try {
      const stream = await follower.open({ isVisible, signal });
      follower.onConnection("live");
      for await (const data of dataIn(stream)) follower.onEvent(JSON.parse(data));
    } catch {
      // A stream that breaks is handled like one that ends.
    }
    if (signal.aborted) return;
    follower.onConnection("offline");
    await new Promise((resume) => setTimeout(resume, RETRY_DELAY));
  }
}

async function* dataIn(stream: ReadableStream<BufferSource>) {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => line.slice("data:".length));
  }
}
