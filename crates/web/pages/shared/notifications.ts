import { spelledOut } from "./Literal";
import { createStore } from "./store";

/** Some phones, and pages that are neither local nor encrypted, have no notifications. */
export const notificationPermission = createStore(
  "Notification" in window ? Notification.permission : "denied",
);

export async function askToNotify() {
  notificationPermission.set(await Notification.requestPermission());
}

/** Tabs that send the same `tag` make one notification between them. */
export function notify(message: { title: string; body: string; tag: string; link: string }) {
  if (notificationPermission.get() !== "granted") return undefined;
  // Some desktops read a notification's body as markup.
  const body = spelledOut(message.body).slice(0, 200).replaceAll("<", "‹");
  try {
    const notification = new Notification(message.title, { body, tag: message.tag });
    notification.onclick = () => {
      location.hash = message.link;
      focus();
    };
    return notification;
  } catch {
    // Chrome on Android grants the permission and then refuses the constructor.
    return undefined;
  }
}
