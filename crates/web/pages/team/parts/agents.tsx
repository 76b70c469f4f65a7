import { useTeam } from "../state/team";
import { Words } from "../text/Words";
import { useTexts } from "../texts";

const HUES = 6;

export function Avatar({ id }: { id: string }) {
  const { agents } = useTeam();
  const place = agents.findIndex((agent) => agent.id === id);
  const [initial] = agents[place]?.name ?? id;
  return (
    <span className="avatar" data-hue={place % HUES} aria-hidden="true">
      {initial?.toUpperCase()}
    </span>
  );
}

interface PickerProps {
  chosen: string[];
  onChange: (chosen: string[]) => void;
  isSingle?: boolean;
}

export function AgentPicker({ chosen, onChange, isSingle }: PickerProps) {
  const toggled = (id: string) =>
    chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id];
  const choose = (ids: string[]) => ids.length > 0 && onChange(ids);
  return (
    <fieldset className="toolbar picker" aria-label={useTexts().agents.title}>
      {useTeam()
        .agents.filter(({ id, disabled }) => !disabled || chosen.includes(id))
        .map(({ id, name }) => (
          <button
            key={id}
            type="button"
            aria-pressed={chosen.includes(id)}
            onClick={() => choose(isSingle ? [id] : toggled(id))}
          >
            <Avatar id={id} />
            <Words text={name} />
          </button>
        ))}
    </fieldset>
  );
}
