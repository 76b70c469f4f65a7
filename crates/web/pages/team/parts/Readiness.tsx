import { linkTo } from "../../shared/route";
import { Notice } from "../../shared/surfaces";
import type { Computer } from "../api";
import { usableComputers, useTeam } from "../state/team";
import { ENGINE_NAMES, useTexts } from "../texts";
import { Actions } from "./Advice";

/** Says why no turn can start on this computer, if that is so. */
export function Readiness({ computer }: { computer: Computer | undefined }) {
  const texts = useTexts().computers;
  const absent = usableComputers(useTeam()).length > 0 ? texts.noneChosen : texts.nonePaired;
  if (!computer?.online || computer.revoked) {
    return (
      <Notice tone="warn" icon="computer">
        <p>{!computer ? absent : computer.revoked ? texts.isRevoked : texts.isOffline}</p>
        <a href={linkTo("computers")}>{texts.title}</a>
      </Notice>
    );
  }
  // A computer that has only just paired has not listed its engines yet.
  const { engines } = computer.status;
  if (engines.length === 0 || engines.some((engine) => engine.installed)) return null;
  return (
    <section className="advice warn" aria-label={texts.noEngine}>
      <strong>{texts.noEngine}</strong>
      <p>{texts.installOne}</p>
      <dl className="facts">
        {engines.map(({ engine, advice }) => [
          <dt key="name">{ENGINE_NAMES[engine]}</dt>,
          <dd key="advice">
            <Actions actions={advice?.actions.slice(0, 1) ?? []} zh={advice?.zh} />
          </dd>,
        ])}
      </dl>
    </section>
  );
}
