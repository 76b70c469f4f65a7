import { useState } from "react";
import { Button } from "../../shared/controls";
import { useResource } from "../../shared/resource";
import { Badge, Empty, Loaded } from "../../shared/surfaces";
import { api, type Conversation, type Task } from "../api";
import { Avatar } from "../parts/agents";

import { signals, useAgentName } from "../state/team";

import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useHostTexts } from "../texts/host";
import { MoveTask, TaskForm } from "./TaskDialogs";

type State = Task["state"];

const FRESH = { signal: signals.tasks, pause: 0 };

const COLUMNS: { name: State; states: State[] }[] = [
  { name: "pending", states: ["assigned", "pending", "blocked"] },
  { name: "in_progress", states: ["in_progress"] },
  { name: "review", states: ["review"] },
  { name: "done", states: ["done"] },
  { name: "failed", states: ["failed"] },
];

export function Tasks({ conversation }: { conversation: Conversation }) {
  const texts = useTexts().tasks;
  const board = useResource(conversation.id, () => api.tasks(conversation.id), FRESH);
  const [opened, setOpened] = useState<{ dialog: "edit" | "move"; task?: Task }>();
  const close = () => setOpened(undefined);
  return (
    <div className="scroller">
      <div className="column wide">
        <Loaded from={board}>
          {(tasks) => (
            <>
              <header className="heading">
                <h2>{texts.progress(tasks.filter(({ state }) => state === "done").length, tasks.length)}</h2>
                <Button icon="plus" onClick={() => setOpened({ dialog: "edit" })}>
                  {texts.add}
                </Button>
              </header>
              {tasks.length === 0 ? (
                <Empty icon="grid" title={texts.empty} hint={texts.emptyHint} />
              ) : (
                <div className="board">
                  {COLUMNS.map(({ name, states }) => {
                    const here = tasks.filter(({ state }) => states.includes(state));
                    if (name === "failed" && here.length === 0) return null;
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
                            failed={tasks.filter(
                              ({ id, state }) => state === "failed" && task.after.includes(id),
                            )}
                            onOpen={(dialog) => setOpened({ dialog, task })}
                          />
                        ))}
                      </section>
                    );
                  })}
                </div>
              )}
              {opened?.dialog === "edit" && (
                <TaskForm
                  key={opened.task?.updated_at}
                  conversation={conversation}
                  task={opened.task}
                  tasks={tasks}
                  onReload={(task) => setOpened({ dialog: "edit", task })}
                  onClose={close}
                />
              )}
              {opened?.dialog === "move" && opened.task && (
                <MoveTask conversation={conversation} task={opened.task} onClose={close} />
              )}
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}

interface TaskCardProps {
  task: Task;
  showsState: boolean;
  /** The failed ones among those that it waits for. */
  failed: Task[];
  onOpen: (dialog: "edit" | "move") => void;
}

function TaskCard({ task, showsState, failed, onOpen }: TaskCardProps) {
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
      {description && (
        <p className="description">
          <Words text={description} />
        </p>
      )}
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
        {showsState && <Badge>{texts.states[state]}</Badge>}
        {after.length > 0 && <span>{texts.waitsFor(after.map((earlier) => `#${earlier}`).join(", "))}</span>}
        {state === "blocked" &&
          failed.map((earlier) => (
            <Badge key={earlier.id} tone="bad">
              {texts.earlierFailed(earlier.id)}
            </Badge>
          ))}
        {reviewer && <Words text={texts.reviewedBy(nameOf(reviewer))} />}
        {!reviewer && state === "review" && <Badge tone="warn">{texts.needsYou}</Badge>}
      </p>
      <footer>
        <span className="with-icon">
          {owner && <Avatar id={owner} />}
          <Words text={owner ? nameOf(owner) : texts.nobody} />
        </span>
        <span>
          <Button kind="quiet" onClick={() => onOpen("edit")}>
            {texts.edit}
          </Button>
          <Button kind="quiet" onClick={() => onOpen("move")}>
            {texts.move}
          </Button>
        </span>
      </footer>
    </article>
  );
}
