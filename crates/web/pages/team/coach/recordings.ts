// Audio from the server, kept in memory until the page is left.

import { bearer, token } from "../../shared/http";
import { lookUp } from "../../shared/i18n";
import type { Schemas } from "../api";

export type Cause =
  | "provider"
  | "local"
  | "timeout"
  | "busy"
  | "tooLong"
  | "refused"
  | "unreachable"
  | "unplayable"
  | "noVoice";

/** Its message is the server's or the browser's own account, if there is one. */
export class SpeechFailure extends Error {
  constructor(
    override readonly cause: Cause,
    details = "",
  ) {
    super(details);
  }
}

const NO_VOICE = "workers_ai_not_configured";
const CAUSES: Record<string, Cause> = {
  workers_ai_request_failed: "provider",
  local_voice_failed: "local",
  speech_timeout: "timeout",
  speech_busy: "busy",
  text_too_long: "tooLong",
};
const MAX_KEPT_BYTES = 128 * 2 ** 20;

/** The one that was played last is last. */
const kept = new Map<string, Blob>();

/** Nothing if the server has no voice. */
export async function recordingOf(text: string, signal: AbortSignal): Promise<Blob | undefined> {
  const recording = kept.get(text) ?? (await record(text, signal));
  if (!recording) return;
  kept.delete(text);
  let bytes = [...kept.values()].reduce((sum, { size }) => sum + size, recording.size);
  for (const [oldest, { size }] of kept) {
    if (bytes <= MAX_KEPT_BYTES) break;
    kept.delete(oldest);
    bytes -= size;
  }
  kept.set(text, recording);
  return recording;
}

export function forget(text: string) {
  kept.delete(text);
}

/** Not through the page's client, which would take the provider's 401 for the end of our login. */
async function record(text: string, signal: AbortSignal): Promise<Blob | undefined> {
  const unreachable = () => Promise.reject(new SpeechFailure("unreachable"));
  const response = await fetch("/gui/tts", {
    method: "POST",
    headers: { ...bearer(token.get()), "content-type": "application/json" },
    body: JSON.stringify({ text, language: "en" } satisfies Schemas["Speech"]),
    signal,
  }).catch(unreachable);
  if (response.ok) return response.blob().catch(unreachable);
  const refusal: Partial<Schemas["SpeechRefusal"]> = await response.json().catch(() => ({}));
  const { error = `${response.status} ${response.statusText}`, details = error } = refusal;
  if (error !== NO_VOICE) throw new SpeechFailure(lookUp(CAUSES, error) ?? "refused", details);
}
