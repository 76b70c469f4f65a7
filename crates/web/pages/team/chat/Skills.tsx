import { useDictionary } from "../../shared/i18n";
import { Literal } from "../../shared/Literal";
import { Badge } from "../../shared/surfaces";
import type { Schemas } from "../api";
import { skillTexts } from "../texts/skills";

const SHOWN_DIGITS = 12;

/** The skills that a run had, and where their copies are kept. */
export function Skills({ snapshot: { path, skills } }: { snapshot: Schemas["SkillSnapshot"] }) {
  const texts = useDictionary(skillTexts);
  return (
    <details className="step skills">
      <summary className="muted">{texts.count(skills.length)}</summary>
      <ul>
        {skills.map(({ name, sha256, is_learned }) => (
          <li key={name}>
            <b className="clipped">
              <Literal text={name} />
            </b>
            {is_learned && <Badge tone="neutral">{texts.learned}</Badge>}
            <code className="muted" title={`SHA-256 ${sha256}`}>
              {sha256.slice(0, SHOWN_DIGITS)}
            </code>
          </li>
        ))}
      </ul>
      <p className="muted">
        {texts.snapshot}{" "}
        <code>
          <Literal text={path} />
        </code>
      </p>
    </details>
  );
}
