import { useEffect, useId } from "react";
import { Button } from "../../shared/controls";
import { Sentence } from "../../shared/Literal";
import { useStore } from "../../shared/store";
import { useCoachTexts } from "../texts/coach";
import { play, playback, stop } from "./player";

const ICONS = { idle: "speaker", loading: undefined, playing: "square", failed: "warning" } as const;

/** The button, and after it the cause of a failure. What it plays ends when it leaves the page. */
export function PlayButton({ text }: { text: string }) {
  const [texts, id, now] = [useCoachTexts(), useId(), useStore(playback)];
  const { phase = "idle", failure } = now?.owner === id ? now : {};
  useEffect(() => () => stop(id), [id]);
  return (
    <>
      <Button
        className="button play"
        data-phase={phase}
        icon={ICONS[phase]}
        onClick={() => (phase === "loading" || phase === "playing" ? stop(id) : play(id, text))}
      >
        {phase === "loading" && <span className="spinner" />}
        {texts.play[phase]}
      </Button>
      {failure && (
        <p className="play-failure" role="alert">
          {texts.failures[failure.cause]} <Sentence text={failure.message} />
        </p>
      )}
    </>
  );
}
