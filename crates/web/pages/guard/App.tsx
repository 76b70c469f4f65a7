import { type ComponentType, useEffect } from "react";
import { token } from "../shared/http";
import type { IconName } from "../shared/Icon";
import { Login, type LoginProblem } from "../shared/Login";
import { route } from "../shared/route";
import { type Destination, Shell } from "../shared/Shell";
import { useStore } from "../shared/store";
import { api } from "./api";
import { useAttention } from "./attention";
import logo from "./icon.svg";
import { goLive } from "./live";
import { Overall, useOverallState } from "./overall";
import { Banners, Presence } from "./parts/Banners";
import { useTexts } from "./texts";
import { Activity } from "./views/Activity";
import { Alerts } from "./views/Alerts";
import { Approvals } from "./views/Approvals";
import { Hooks, useNeedsFixing } from "./views/Hooks";
import { Overview } from "./views/Overview";
import { Sessions } from "./views/Sessions";
import { Trial } from "./views/Trial";

const NAME = "ClawSentry";

const VIEWS = [
  { view: "overview", icon: "grid", View: Overview },
  { view: "approvals", icon: "question", View: Approvals },
  { view: "activity", icon: "pulse", View: Activity },
  { view: "sessions", icon: "layers", View: Sessions },
  { view: "alerts", icon: "bell", View: Alerts },
  { view: "hooks", icon: "plug", View: Hooks },
  { view: "trial", icon: "terminal", View: Trial },
] as const satisfies { view: string; icon: IconName; View: ComponentType }[];

export function App({ loginProblem }: { loginProblem: LoginProblem | undefined }) {
  const [texts, secret] = [useTexts(), useStore(token)];
  if (secret) return <Dashboard key={secret} />;
  return (
    <Shell name={NAME} logo={logo} destinations={[]} current="login">
      <Login
        texts={texts.login}
        command="clawsentry start"
        check={api.checkToken}
        initialProblem={loginProblem}
      />
    </Shell>
  );
}

function Dashboard() {
  const [texts, overall, wanted] = [useTexts(), useOverallState(), useStore(route).view];
  const { view: current, View } = VIEWS.find(({ view }) => view === wanted) ?? VIEWS[0];
  useEffect(goLive, []);
  useAttention(`${texts.views[current]} · ${NAME}`, overall.approvals.data);

  const counts: Partial<Record<typeof current, Destination["count"]>> = {
    approvals: { value: overall.approvals.data?.length ?? 0, tone: "warn" },
    alerts: { value: overall.openAlerts ?? 0, tone: "bad" },
    hooks: { value: useNeedsFixing(overall.hooks.data).length, tone: "warn" },
  };
  const destinations = VIEWS.map(({ view, icon }) => ({
    view,
    icon,
    label: texts.views[view],
    count: counts[view],
  }));

  return (
    <Overall value={overall}>
      <Shell name={NAME} logo={logo} destinations={destinations} current={current} status={<Presence />}>
        <Banners />
        <View />
      </Shell>
    </Overall>
  );
}
