import { useState } from "react";
import { Button } from "../../shared/controls";
import { useResource } from "../../shared/resource";
import { Badge, Empty, Loaded } from "../../shared/surfaces";
import { api, type Conversation, newId, type Schemas, type Task } from "../api";
import { Avatar } from "../parts/agents";
import { Field, FormDialog, valueIn } from "../parts/controls";
import { signals, useAgentName } from "../state/team";
import { Markdown } from "../text/Markdown";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useHostTexts } from "../texts/host";

type State = Task["state"];
type Step = Exclude<Schemas["TaskStep"]["type"], "claim">;

const FRESH = { signal: signals.tasks, pause: 0 };

const COLUMNS: { name: State; states: State[] }[] = [
  { name: "pending", states: ["assigned", "pending", "blocked"] },
  { name: "in_progress", states: ["in_progress"] },
  { name: "review", states: ["review"] },
  { name: "done", states: ["done", "failed"] },
];

const STEPS: Record<State, Step[]> = {
  pending: ["assign", "fail"],
  blocked: ["assign", "release", "fail"],
  assigned: ["assign", "done", "release", "fail"],
  in_progress: ["done", "assign", "release", "fail"],
  review: ["approve", "reject"],
  failed: ["assign"],
  done: [],
};

export function Tasks({ conversation }: { conversation: Conversation }) {
  const texts = useTexts().tasks;
  const board = useResource(conversation.id, () => api.tasks(conversation.id), FRESH);
  const [opened, setOpened] = useState<Task | "new">();
  const close = () => setOpened(undefined);
  return (
    <div className="scroller">
      <div className="column wide">
        <Loaded from={board}>
          {(tasks) => (
            <>
              <header className="heading">
                <h2>{texts.progress(tasks.filter(({ state }) => state === "done").length, tasks.length)}</h2>
                <Button icon="plus" onClick={() => setOpened("new")}>
                  {texts.add}
                </Button>
              </header>
              {tasks.length === 0 ? (
                <Empty icon="grid" title={texts.empty} hint={texts.emptyHint} />
              ) : (
                <div className="board">
                  {COLUMNS.map(({ name, states }) => {
                    const here = tasks.filter(({ state }) => states.includes(state));
                    return (
                      <section key={name} aria-label={texts.states[name]}>
                        <h3>
                          {texts.states[name]} <span className="muted">{here.length}</span>
                        </h3>
                        {here.map((task) => (
                          <TaskCard
                            key={task.id}
                            task={task}
                            showsState={task.state !== name}
                            onMove={() => setOpened(task)}
                          />
                        ))}
                      </section>
                    );
                  })}
                </div>
              )}
              {opened === "new" && <NewTask conversation={conversation} tasks={tasks} onClose={close} />}
              {typeof opened === "object" && (
                <MoveTask conversation={conversation} task={opened} onClose={close} />
              )}
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}

function TaskCard({ task, showsState, onMove }: { task: Task; showsState: boolean; onMove: () => void }) {
  const [texts, host, nameOf] = [useTexts().tasks, useHostTexts(), useAgentName()];
  const {
    id,
    kind = "task",
    title,
    description,
    acceptance = [],
    note,
    state,
    owner,
    reviewer,
    after,
  } = task;
  return (
    <article className="panel task">
      <strong>
        <span className="muted">#{id}</span> <Words text={title} />
      </strong>
      {description && <Markdown text={description} />}
      {acceptance.length > 0 && (
        <p>
          <span className="muted">{host.acceptance}</span> <Words text={acceptance.join("; ")} />
        </p>
      )}
      {note && (
        <blockquote className="muted">
          <Words text={note} />
        </blockquote>
      )}
      <p className="meta">
        {kind !== "task" && <Badge tone="info">{host.kinds[kind]}</Badge>}
        {showsState && <Badge tone={state === "failed" ? "bad" : "neutral"}>{texts.states[state]}</Badge>}
        {after.length > 0 && <span>{texts.waitsFor(after.map((earlier) => `#${earlier}`).join(", "))}</span>}
        {reviewer && <Words text={texts.reviewedBy(nameOf(reviewer))} />}
      </p>
      <footer>
        <span className="with-icon">
          {owner && <Avatar id={owner} />}
          <Words text={owner ? nameOf(owner) : texts.nobody} />
        </span>
        {STEPS[state].length > 0 && (
          <Button kind="quiet" onClick={onMove}>
            {texts.move}
          </Button>
        )}
      </footer>
    </article>
  );
}

function useAgentOptions({ agents }: Conversation) {
  const nameOf = useAgentName();
  return agents.map((id) => (
    <option key={id} value={id}>
      {nameOf(id)}
    </option>
  ));
}

interface DialogProps {
  conversation: Conversation;
  onClose: () => void;
}

function NewTask({ conversation, tasks, onClose }: DialogProps & { tasks: Task[] }) {
  const texts = useTexts().tasks;
  const agents = useAgentOptions(conversation);
  const [id] = useState(newId);
  const unfinished = tasks.filter(({ state }) => state !== "done");
  const add = (values: FormData) => {
    const [title = "", description, owner, reviewer] = ["title", "description", "owner", "reviewer"].map(
      (name) => valueIn(values, name),
    );
    const task = { id, title, description, owner, reviewer, after: values.getAll("after").map(Number) };
    return api.addTask({ conversation: conversation.id, task });
  };
  return (
    <FormDialog title={texts.add} action={texts.add} onSubmit={add} onClose={onClose}>
      <Field label={texts.title}>
        <input name="title" required />
      </Field>
      <Field label={texts.description}>
        <textarea name="description" rows={3} />
      </Field>
      <div className="pair">
        {(["owner", "reviewer"] as const).map((name) => (
          <Field key={name} label={texts[name]}>
            <select name={name}>
              <option value="">{texts.nobody}</option>
              {agents}
            </select>
          </Field>
        ))}
      </div>
      {unfinished.length > 0 && (
        <fieldset className="field">
          <legend>{texts.after}</legend>
          {unfinished.map((task) => (
            <label key={task.id} className="with-icon">
              <input type="checkbox" name="after" value={task.id} />
              <Words text={`#${task.id} ${task.title}`} />
            </label>
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

function MoveTask({ conversation, task, onClose }: DialogProps & { task: Task }) {
  const texts = useTexts().tasks;
  const agents = useAgentOptions(conversation);
  const [id] = useState(newId);
  const [type, setType] = useState(STEPS[task.state][0] ?? "assign");
  const move = (values: FormData) => {
    const step = type === "assign" ? { type, owner: valueIn(values, "owner") ?? "" } : { type };
    return api.moveTask({
      conversation: conversation.id,
      change: { id, task: task.id, step, note: valueIn(values, "note") },
    });
  };
  return (
    <FormDialog
      title={<Words text={`#${task.id} ${task.title}`} />}
      action={texts.steps[type]}
      onSubmit={move}
      onClose={onClose}
    >
      <Field label={texts.step}>
        <select value={type} onChange={(event) => setType(event.target.value as Step)}>
          {STEPS[task.state].map((step) => (
            <option key={step} value={step}>
              {texts.steps[step]}
            </option>
          ))}
        </select>
      </Field>
      {type === "assign" && (
        <Field label={texts.owner}>
          <select name="owner" defaultValue={task.owner ?? undefined}>
            {agents}
          </select>
        </Field>
      )}
      <Field label={texts.note}>
        <textarea name="note" rows={2} />
      </Field>
    </FormDialog>
  );
}
