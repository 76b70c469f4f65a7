import { Select } from "../../shared/controls";
import { useCoachTexts } from "../texts/coach";

/** What the learner would type to begin each. It is English in every language of the page. */
const REQUESTS = {
  chat: "Let's have a chat. Ask me about my day.",
  interview: "Let's practise Speaking Part 1. Please ask me one question at a time.",
  cueCard: "Please give me a Speaking Part 2 cue card.",
  essay: "Please give me a Writing Task 2 question, and help me to plan my essay.",
};
type Exercise = keyof typeof REQUESTS;
const EXERCISES = Object.keys(REQUESTS) as Exercise[];

interface ChoiceProps {
  onChoose: (request: string) => void;
}

export function ExerciseTiles({ onChoose }: ChoiceProps) {
  const { exercises } = useCoachTexts();
  return (
    <div className="exercises">
      {EXERCISES.map((exercise) => (
        <button key={exercise} type="button" onClick={() => onChoose(REQUESTS[exercise])}>
          <strong>{exercises[exercise].name}</strong>
          <span className="muted">{exercises[exercise].hint}</span>
        </button>
      ))}
    </div>
  );
}

export function ExerciseMenu({ onChoose }: ChoiceProps) {
  const { exercises, choose } = useCoachTexts();
  const names = EXERCISES.map((exercise): [string, string] => [REQUESTS[exercise], exercises[exercise].name]);
  return (
    <Select<string>
      label={choose}
      options={Object.fromEntries([["", choose], ...names])}
      value=""
      onChange={onChoose}
    />
  );
}
