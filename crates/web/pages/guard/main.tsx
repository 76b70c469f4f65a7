import "../shared/styles/index.css";
import "./styles/index.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { takeTokenFromAddress } from "../shared/http";
import { App } from "./App";
import { logIn } from "./views/Login";

async function start(root: HTMLElement) {
  const offered = takeTokenFromAddress();
  const loginProblem = offered === null ? undefined : await logIn(offered);
  createRoot(root).render(
    <StrictMode>
      <App loginProblem={loginProblem} />
    </StrictMode>,
  );
}

start(document.body.appendChild(document.createElement("div")));
