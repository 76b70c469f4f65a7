import { useState } from "react";
import { Button, CommandToCopy } from "../../shared/controls";
import { HttpError, token } from "../../shared/http";
import { Notice } from "../../shared/surfaces";
import { api } from "../api";
import { useTexts } from "../texts";

export type LoginProblem = "wrong" | "unreachable";

/** Keeps the token only if it works, so that a stale link logs nobody out. */
export async function logIn(offered: string): Promise<LoginProblem | undefined> {
  const fitsInAHeader = /^[ -~]+$/.test(offered);
  if (!fitsInAHeader) return "wrong";
  try {
    await api.checkToken(offered);
    token.set(offered);
    return undefined;
  } catch (error) {
    return error instanceof HttpError ? "wrong" : "unreachable";
  }
}

export function Login({ initialProblem }: { initialProblem: LoginProblem | undefined }) {
  const texts = useTexts().login;
  const [problem, setProblem] = useState(initialProblem);
  const [typed, setTyped] = useState("");
  const offered = new URLSearchParams(/\?([^#\s]*)/.exec(typed)?.[1]).get("token") ?? typed.trim();
  return (
    <form
      className="panel stack login"
      onSubmit={(event) => {
        event.preventDefault();
        logIn(offered).then(setProblem);
      }}
    >
      <h1>{texts.title}</h1>
      <p className="muted">{texts.hint}</p>
      <CommandToCopy command="clawsentry start" />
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
