export const COACH = "ielts-tutor";
/** The coach's standing conversation, which the server makes when it is first asked for. */
export const STUDY = "ielts-study";

export function isCoachAlone(agents: string[]): boolean {
  return agents.length === 1 && agents[0] === COACH;
}
