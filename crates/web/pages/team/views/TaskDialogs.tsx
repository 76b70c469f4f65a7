import { useState } from "react";
import { api, type Conversation, newId, type Schemas, type Task } from "../api";
import { DeleteButton, Field, FormDialog, Overtaken, valueIn } from "../parts/controls";
import { useAgentName } from "../state/team";
import { Words } from "../text/Words";
import { useTexts } from "../texts";

type Step = Exclude<Schemas["TaskStep"]["type"], "claim">;

const STEPS: Record<Task["state"], Step[]> = {
  pending: ["assign", "fail"],
  blocked: ["assign", "release", "fail"],
  assigned: ["assign", "done", "release", "fail"],
  in_progress: ["done", "assign", "release", "fail"],
  review: ["approve", "reject", "fail"],
  failed: ["assign"],
  done: ["assign"],
};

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

interface TaskFormProps extends DialogProps {
  /** As it was when the dialog opened. Without one, a task is added. */
  task: Task | undefined;
  tasks: Task[];
  onReload: (task: Task) => void;
}

export function TaskForm({ conversation, task, tasks, onReload, onClose }: TaskFormProps) {
  const { tasks: texts, save: saveLabel } = useTexts();
  const agents = useAgentOptions(conversation);
  const [id] = useState(newId);
  const current = tasks.find((each) => each.id === task?.id);
  // A task can wait only for earlier ones.
  const earlier = tasks.filter(
    (each) => task?.after.includes(each.id) || (each.state !== "done" && (!task || each.id < task.id)),
  );

  function save(values: FormData) {
    const [title = "", description = "", owner, reviewer] = ["title", "description", "owner", "reviewer"].map(
      (name) => valueIn(values, name),
    );
    const fields = { id, title, description, owner, reviewer, after: values.getAll("after").map(Number) };
    if (!task) return api.addTask({ conversation: conversation.id, task: fields });
    const acceptance = (valueIn(values, "acceptance") ?? "").split(/\s*\n\s*/).filter(Boolean);
    return api.editTask({
      ...fields,
      conversation: conversation.id,
      task: task.id,
      seen: task.updated_at,
      acceptance,
    });
  }

  return (
    <FormDialog
      title={task ? texts.editTitle(task.id) : texts.add}
      action={task ? saveLabel : texts.add}
      onSubmit={save}
      onClose={onClose}
    >
      {current && current.updated_at !== task?.updated_at && <Overtaken onReload={() => onReload(current)} />}
      <Field label={texts.title}>
        <input name="title" required defaultValue={task?.title} />
      </Field>
      <Field label={texts.description}>
        <textarea name="description" rows={3} defaultValue={task?.description} />
      </Field>
      {task && (
        <Field label={texts.acceptance}>
          <textarea name="acceptance" rows={2} defaultValue={task.acceptance?.join("\n")} />
        </Field>
      )}
      <div className="pair">
        {(["owner", "reviewer"] as const).map((name) => (
          <Field key={name} label={texts[name]}>
            <select name={name} defaultValue={task?.[name] ?? ""}>
              <option value="">{texts.nobody}</option>
              {agents}
            </select>
          </Field>
        ))}
      </div>
      {earlier.length > 0 && (
        <fieldset className="field">
          <legend>{texts.after}</legend>
          {earlier.map((each) => (
            <label key={each.id} className="with-icon">
              <input
                type="checkbox"
                name="after"
                value={each.id}
                defaultChecked={task?.after.includes(each.id)}
              />
              <Words text={`#${each.id} ${each.title}`} />
            </label>
          ))}
        </fieldset>
      )}
      {task && (
        <div className="toolbar">
          <DeleteButton
            label={texts.delete}
            question={texts.deleteTitle(task.id)}
            onDelete={() => api.deleteTask({ conversation: conversation.id, task: task.id }).then(onClose)}
          >
            <p>{texts.deleteHint}</p>
          </DeleteButton>
        </div>
      )}
    </FormDialog>
  );
}

export function MoveTask({ conversation, task, onClose }: DialogProps & { task: Task }) {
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
