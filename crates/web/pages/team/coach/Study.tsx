import { useEffect } from "react";
import { UNCHANGING, useResource } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { Loaded } from "../../shared/surfaces";
import { api, insist } from "../api";
import { TopBar } from "../parts/controls";
import { useTeam } from "../state/team";
import { useCoachTexts } from "../texts/coach";
import { STUDY } from "./identity";

/** Has the server make the coach's conversation ready, and gives way to it. */
export function Study() {
  const opening = useResource(STUDY, () => insist(() => api.create({ id: STUDY })), UNCHANGING);
  const isReady = useTeam().conversations.some(({ id }) => id === opening.data?.id);
  useEffect(() => {
    if (isReady) location.replace(linkTo("chat", { id: STUDY }));
  }, [isReady]);
  return (
    <>
      <TopBar>
        <h1>{useCoachTexts().title}</h1>
      </TopBar>
      <div className="column">
        <Loaded from={opening}>{() => null}</Loaded>
      </div>
    </>
  );
}
