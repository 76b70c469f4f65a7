import { Icon } from "../../shared/Icon";
import { Literal } from "../../shared/Literal";
import { Badge, type Tone } from "../../shared/surfaces";
import type { Risk } from "../api";
import { useOverall } from "../overall";
import { useTexts } from "../texts";

const RISK_TONES: Record<Risk, Tone> = { low: "neutral", medium: "info", high: "warn", critical: "bad" };

export function RiskBadge({ risk }: { risk: Risk }) {
  return <Badge tone={RISK_TONES[risk]}>{useTexts().risks[risk]}</Badge>;
}

/** Writes a path with `~` for the person's home. */
export function useShortPath(): (path: string) => string {
  const home = useOverall().status?.home;
  return (path) => (home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path);
}

export function Path({ path }: { path: string }) {
  return <Literal text={useShortPath()(path)} />;
}

export function Directory({ path }: { path: string }) {
  return (
    <span className="with-icon">
      <Icon name="folder" />
      <Path path={path} />
    </span>
  );
}

export function CliName({ framework }: { framework: string }) {
  const known = useOverall().hooks.data?.find((hook) => hook.framework === framework);
  return <Literal text={known?.title ?? framework} />;
}
