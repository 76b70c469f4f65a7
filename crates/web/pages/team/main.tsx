import "../shared/styles/index.css";
import "./styles/index.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { takeTokenFromAddress } from "../shared/http";
import { logIn } from "../shared/Login";
import { App } from "./App";
import { api } from "./api";

async function start(root: HTMLElement) {
  const offered = takeTokenFromAddress();
  const loginProblem = offered === null ? undefined : await logIn(offered, api.checkToken);
  createRoot(root).render(
    <StrictMode>
      <App loginProblem={loginProblem} />
    </StrictMode>,
  );
}

start(document.body.appendChild(document.createElement("div")));
