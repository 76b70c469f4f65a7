import { Sentence } from "../../shared/Literal";

/** The guard's reason, without its opening words if they only repeat the call beside it. */
export function Reason({ reason, input }: { reason: string; input: string }) {
  const repeated = `\`${input}\` `;
  return <Sentence text={reason.startsWith(repeated) ? reason.slice(repeated.length) : reason} />;
}
