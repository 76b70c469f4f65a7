// The page's one player. Starting anything stops what went before.

import { createStore } from "../../shared/store";
import { SECOND } from "../../shared/time";
import { forget, recordingOf, SpeechFailure } from "./recordings";

export interface Playback {
  /** The button that started it. */
  owner: string;
  phase: "loading" | "playing" | "failed";
  failure?: SpeechFailure;
}

export const playback = createStore<Playback | undefined>(undefined);

const speaker = new Audio();
let current: AbortController | undefined;

export function stop(owner: string) {
  if (playback.get()?.owner !== owner) return;
  current?.abort();
  playback.set(undefined);
}

export async function play(owner: string, text: string) {
  current?.abort();
  current = new AbortController();
  const { signal } = current;
  const show = (state: Playback | undefined) => signal.aborted || playback.set(state);
  show({ owner, phase: "loading" });
  // Safari lets an element play later only if a click has touched it.
  speaker.load();
  try {
    const recording = await recordingOf(text, signal);
    signal.throwIfAborted();
    const onStart = () => show({ owner, phase: "playing" });
    await (recording ? playRecording(recording, signal, onStart) : speakInBrowser(text, signal, onStart));
    show(undefined);
  } catch (error) {
    if (signal.aborted) return;
    forget(text);
    const failure = error instanceof SpeechFailure ? error : new SpeechFailure("unplayable", `${error}`);
    show({ owner, phase: "failed", failure });
  }
}

/** Until it ends or `signal` aborts. */
function playRecording(recording: Blob, signal: AbortSignal, onStart: () => void): Promise<void> {
  const address = URL.createObjectURL(recording);
  return new Promise<void>((resolve, reject) => {
    signal.addEventListener("abort", () => {
      speaker.pause();
      speaker.removeAttribute("src");
      resolve();
    });
    speaker.src = address;
    // It pauses at its end, and also for a phone call or a headset's button.
    speaker.onpause = () => resolve();
    speaker.onerror = () => reject(new SpeechFailure("unplayable", speaker.error?.message));
    speaker.play().then(onStart, reject);
  }).finally(() => URL.revokeObjectURL(address));
}

async function speakInBrowser(text: string, signal: AbortSignal, onStart: () => void): Promise<void> {
  const voices = await browserVoices();
  signal.throwIfAborted();
  // Some of a browser's voices are a service, and would take the text off this machine.
  const english = voices.filter((voice) => voice.localService && /^en(?![a-z])/i.test(voice.lang));
  const voice = english.find((voice) => voice.default) ?? english.find(isStandard) ?? english[0];
  if (!voice && voices.some((voice) => !voice.localService)) throw new SpeechFailure("noVoice");

  const utterance = new SpeechSynthesisUtterance(text);
  Object.assign(utterance, { lang: voice?.lang ?? "en-GB", voice: voice ?? null, onstart: onStart });
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => {
      speechSynthesis.cancel();
      resolve();
    });
    utterance.onend = () => resolve();
    utterance.onerror = ({ error }) => reject(new SpeechFailure(voice ? "unplayable" : "noVoice", error));
    speechSynthesis.speak(utterance);
  });
}

/** Apple lists joke voices, such as Bubbles, ahead of these. */
function isStandard({ name }: SpeechSynthesisVoice): boolean {
  return /^(Daniel|Samantha)\b/.test(name);
}

/** Chromium has none at first, and tells when they have come. */
async function browserVoices(): Promise<SpeechSynthesisVoice[]> {
  if (typeof speechSynthesis === "undefined") throw new SpeechFailure("noVoice");
  if (speechSynthesis.getVoices().length === 0) {
    await new Promise((resume) => {
      speechSynthesis.onvoiceschanged = resume;
      setTimeout(resume, SECOND);
    });
  }
  return speechSynthesis.getVoices();
}
