export type Connection = "connecting" | "live" | "offline";

const RETRY_DELAY = 1000;
const KEPT_CONNECTIONS = 3;
/** Long enough to catch up. */
const VISIT_TIME = 300;

interface Follower<Event> {
  /** Opens a stream of server-sent events with JSON data. */
  open(options: { isVisible: boolean; signal: AbortSignal }): Promise<ReadableStream<BufferSource>>;
  onEvent(event: Event): void;
  onConnection(connection: Connection): void;
}

/**
 * Keeps a stream open until the result is called, and opens it anew when the tab is hidden or shown.
 *
 * A browser allows one server only six connections, and other requests need some. So hidden tabs
 * take turns at one stream, and visible ones past the first few only look in from time to time.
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
  let isLive = false;
  async function read(mayStay: boolean) {
    const visit = new AbortController();
    try {
      const stream = await follower.open({ isVisible, signal: AbortSignal.any([signal, visit.signal]) });
      if (!isLive) follower.onConnection("live");
      isLive = true;
      if (!mayStay) setTimeout(() => visit.abort(), VISIT_TIME);
      for await (const data of dataIn(stream)) follower.onEvent(JSON.parse(data));
    } catch {
      // A stream that breaks is handled like one that ends.
    }
    if (signal.aborted || visit.signal.aborted) return;
    isLive = false;
    follower.onConnection("offline");
  }
  while (!signal.aborted) {
    await (isVisible && isSecureContext ? withFreeConnection(read) : read(true));
    await new Promise((resume) => setTimeout(resume, signal.aborted ? 0 : RETRY_DELAY));
  }
}

/** Tells `work` whether it has one of the connections that visible tabs may keep. */
async function withFreeConnection(work: (hasOne: boolean) => Promise<void>) {
  for (let number = 0; number < KEPT_CONNECTIONS; number++) {
    const use = (lock: Lock | null) => lock && work(true).then(() => true);
    if (await navigator.locks.request(`visible-tab-stream-${number}`, { ifAvailable: true }, use)) return;
  }
  await work(false);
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
