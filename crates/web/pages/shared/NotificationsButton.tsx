import { Button } from "./controls";
import { askToNotify, notificationPermission } from "./notifications";
import { useStore } from "./store";
import { useSharedTexts } from "./texts";

/** Shown until the person has allowed or blocked notifications. A browser asks only after a click. */
export function NotificationsButton() {
  const texts = useSharedTexts();
  if (useStore(notificationPermission) !== "default") return null;
  return (
    <Button kind="quiet" icon="bell" onClick={askToNotify}>
      {texts.enableNotifications}
    </Button>
  );
}
