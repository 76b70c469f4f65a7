import { spelledOut } from "../../shared/Literal";
import { useResource } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { SECOND, useTimeFormat } from "../../shared/time";
import { api, type Schemas } from "../api";
import { useRefresh } from "../state/refresh";
import { signals, useAgentName } from "../state/team";
import { Words } from "../text/Words";
import { useBlockerTexts } from "../texts/blockers";

const FRESH = { signal: signals.blockers, pause: SECOND / 2 };
/** A back-off and a day's budget end without any change in the stream. */
const EVERY = 30 * SECOND;

/** What turns and schedules wait for. Ask only while something does. */
export function useBlockers(): Schemas["Blockers"] | undefined {
  const blockers = useResource("blockers", api.blockers, FRESH);
  useRefresh(blockers, EVERY);
  return blockers.data;
}

/** Says what is in the way, and leads to where that can be seen or mended. */
export function Blocker({ blocker }: { blocker: Schemas["Blocker"] }) {
  const [texts, nameOf, format] = [useBlockerTexts(), useAgentName(), useTimeFormat()];
  function wording(): [string, string?] {
    switch (blocker.type) {
      case "suspended":
      case "no_computer":
        return [texts[blocker.type]()];
      case "computer_revoked":
      case "computer_offline":
      case "computer_busy":
      case "no_engine":
        return [texts[blocker.type](blocker.name), linkTo("computers")];
      case "folder_not_offered":
        return [texts[blocker.type](spelledOut(blocker.folder)), linkTo("computers")];
      case "folder_busy":
      case "earlier_job":
        return [texts[blocker.type](), linkTo("chat", { id: blocker.conversation })];
      case "agent_left":
        return [texts[blocker.type](nameOf(blocker.agent))];
      case "agent_paused":
      case "out_of_tokens":
        return [texts[blocker.type](nameOf(blocker.agent)), linkTo("agents", { id: blocker.agent })];
      case "backing_off": {
        const isToday = new Date(blocker.until).toDateString() === new Date().toDateString();
        const time = format(blocker.until, isToday ? "clock" : "dayAndMinute");
        return [texts[blocker.type](nameOf(blocker.agent), time)];
      }
      case "agent_busy":
        return [texts[blocker.type](nameOf(blocker.agent)), linkTo("chat", { id: blocker.conversation })];
    }
  }
  const [words, link] = wording();
  return (
    <span>
      <Words text={words} /> {link && <a href={link}>{texts.look}</a>}
    </span>
  );
}
