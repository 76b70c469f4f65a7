import { type ComponentProps, useEffect, useRef, useState } from "react";
import { Icon, type IconName } from "./Icon";
import { useSharedTexts } from "./texts";

// The second click of a double click lands on whatever the first has moved under the pointer.
addEventListener(
  "click",
  (click) => {
    if (click.detail < 2 || !(click.target as Element).closest("button:not([data-repeats])")) return;
    click.preventDefault();
    click.stopPropagation();
  },
  { capture: true },
);

interface ButtonProps extends ComponentProps<"button"> {
  kind?: "primary" | "plain" | "quiet";
  icon?: IconName;
  /** Ignores clicks, but unlike `disabled` keeps the keyboard's focus. */
  busy?: boolean;
}

export function Button({ kind = "plain", icon, busy, onClick, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${kind}`}
      aria-disabled={busy}
      onClick={busy ? undefined : onClick}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: NoInfer<T>) => void;
}

export function Select<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as T)}>
      {Object.entries<string>(options).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Segments<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {Object.entries<string>(options).map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option as T)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/** A search field that `/` jumps to. */
export function Search({ label, value, onChange }: Omit<ChoiceProps<string>, "options">) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function jump(event: KeyboardEvent) {
      if (event.key !== "/" || document.activeElement?.matches("input, textarea")) return;
      event.preventDefault();
      field.current?.focus();
    }
    addEventListener("keydown", jump);
    return () => removeEventListener("keydown", jump);
  }, []);

  return (
    <label className="search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        maxLength={200}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

/** One of our own commands, for the person to run in a terminal. */
export function CommandToCopy({ command }: { command: string }) {
  const texts = useSharedTexts();
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(command).then(() => setCopied(true));
  return (
    <span className="to-copy">
      <code>{command}</code>
      <Button kind="quiet" icon={isCopied ? "check" : "copy"} onClick={copy} onBlur={() => setCopied(false)}>
        {isCopied ? texts.copied : texts.copy}
      </Button>
    </span>
  );
}

/** As the `ref` of a dialog, which is then open for as long as it is rendered. */
export function showModal(dialog: HTMLDialogElement | null) {
  dialog?.showModal();
}
