import { useState } from "react";
import { CallCard } from "../../shared/CallCard";
import { Button, Segments } from "../../shared/controls";
import { Block, Literal } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { Badge, Failure, Heading, Notice, Panel } from "../../shared/surfaces";
import { api, type Explanation } from "../api";
import { Effects, isObjection, SaferWay, VERDICTS } from "../parts/Effects";
import { Directory } from "../parts/labels";
import { useTexts } from "../texts";

const EXAMPLES = ["git reset --hard", "rm -rf node_modules", "cat ~/.ssh/id_ed25519", "git push --force"];

interface Question {
  kind: "command" | "prompt";
  text: string;
  directory: string;
}

export function Trial() {
  const texts = useTexts().trial;
  const [question, setQuestion] = useState<Question>({ kind: "command", text: "", directory: "" });
  const [answer, setAnswer] = useState<{ to: Question; explanation: Explanation }>();
  const judging = useAction();
  const change = (changes: Partial<Question>) => setQuestion({ ...question, ...changes });

  function judge(asked: Question) {
    setQuestion(asked);
    const trial = {
      command: asked.text,
      prompt: asked.kind === "prompt",
      directory: asked.directory.trim() || null,
    };
    judging.run(async () => setAnswer({ to: asked, explanation: await api.explain(trial) }));
  }

  return (
    <>
      <Heading title={texts.title} hint={texts.hint}>
        <Segments
          label={texts.kind}
          options={texts.kinds}
          value={question.kind}
          onChange={(kind) => change({ kind })}
        />
      </Heading>
      <form
        className="panel padded stack trial"
        onSubmit={(event) => {
          event.preventDefault();
          judge(question);
        }}
      >
        <label className="field">
          {texts.kinds[question.kind]}
          <textarea
            className="mono"
            rows={3}
            required
            spellCheck={false}
            autoCapitalize="off"
            value={question.text}
            onChange={(event) => change({ text: event.target.value })}
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
              event.preventDefault();
              event.currentTarget.form?.requestSubmit();
            }}
          />
        </label>
        <div className="toolbar">
          <label className="field">
            {texts.directory}
            <input
              placeholder={texts.lastDirectory}
              spellCheck={false}
              autoCapitalize="off"
              value={question.directory}
              onChange={(event) => change({ directory: event.target.value })}
            />
          </label>
          <Button type="submit" kind="primary" busy={judging.isBusy}>
            {texts.submit}
          </Button>
        </div>
      </form>
      <div className="toolbar muted">
        {texts.examples}
        {EXAMPLES.map((text) => (
          <Button key={text} onClick={() => judge({ ...question, kind: "command", text })}>
            <code>{text}</code>
          </Button>
        ))}
      </div>
      {judging.error && <Failure error={judging.error} />}
      {/* A verdict beside text that has since been edited would mislead. */}
      <div aria-live="polite">{answer?.to === question && <Verdict explanation={answer.explanation} />}</div>
    </>
  );
}

function Verdict({ explanation }: { explanation: Explanation }) {
  const texts = useTexts().trial;
  const { verdict, effects, reason, rewrite, problems, directory, preview } = explanation;
  return (
    <Panel
      title={texts.result}
      action={
        <span className="meta">
          <Directory path={directory} />
        </span>
      }
    >
      <div className="stack padded">
        <p className="toolbar">
          <Badge tone={VERDICTS[verdict].tone}>{texts.verdicts[verdict]}</Badge>
          <strong>{texts.meanings[verdict]}</strong>
        </p>
        {rewrite && (
          <>
            <p>{texts.rewrite}</p>
            <Block text={rewrite} />
          </>
        )}
        <CallCard
          command={null}
          preview={preview}
          fallback={reason && <Effects effects={[]} reason={reason} />}
        />
        <Effects effects={effects.filter((effect) => !isObjection(effect))} />
        <SaferWay effects={effects} />
        {problems.map((problem) => (
          <Notice key={problem} tone="warn" icon="warning">
            <p>
              <Literal text={problem} />
            </p>
          </Notice>
        ))}
      </div>
    </Panel>
  );
}
