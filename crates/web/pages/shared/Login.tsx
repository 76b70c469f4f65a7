import { useState } from "react";
import { Button, CommandToCopy } from "./controls";
import { HttpError, token } from "./http";
import { Notice } from "./surfaces";

export type LoginProblem = "wrong" | "unreachable";

/** Makes any request with the token. */
type Check = (token: string) => Promise<unknown>;

/** Keeps the token only if it works, so that a stale link logs nobody out. */
export async function logIn(offered: string, check: Check): Promise<LoginProblem | undefined> {
  const fitsInAHeader = /^[ -~]+$/.test(offered);
  if (!fitsInAHeader) return "wrong";
  try {
    await check(offered);
    token.set(offered);
    return undefined;
  } catch (error) {
    return error instanceof HttpError ? "wrong" : "unreachable";
  }
}

interface LoginProps {
  texts: Record<"title" | "hint" | "field" | "submit", string> & { problems: Record<LoginProblem, string> };
  /** The command that prints a login link. */
  command: string;
  check: Check;
  initialProblem: LoginProblem | undefined;
}

export function Login({ texts, command, check, initialProblem }: LoginProps) {
  const [problem, setProblem] = useState(initialProblem);
  const [typed, setTyped] = useState("");
  const offered = new URLSearchParams(/\?([^#\s]*)/.exec(typed)?.[1]).get("token") ?? typed.trim();
  return (
    <form
      className="panel stack login"
      onSubmit={(event) => {
        event.preventDefault();
        logIn(offered, check).then(setProblem);
      }}
    >
      <h1>{texts.title}</h1>
      <p className="muted">{texts.hint}</p>
      <CommandToCopy command={command} />
      <label className="field">
        {texts.field}
        <input
          type="password"
          autoComplete="off"
          required
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      {problem && (
        <Notice tone="bad" icon="lock">
          <p>{texts.problems[problem]}</p>
        </Notice>
      )}
      <Button type="submit" kind="primary">
        {texts.submit}
      </Button>
    </form>
  );
}
