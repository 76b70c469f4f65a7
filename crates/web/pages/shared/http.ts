import createClient from "openapi-fetch";
import { language, type Translations, translated } from "./i18n";
import { createSavedStore } from "./store";

/** The server answered, and said no. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const UNAUTHORIZED = 401;

/** Empty when logged out. Not a cookie, which would also go to every other port of this machine. */
export const token = createSavedStore<string>("token", (saved) => saved ?? "");

export function bearer(secret: string) {
  return { authorization: `Bearer ${secret}` };
}

/** Takes the token out of a login link's address, so that it is not bookmarked or seen. */
export function takeTokenFromAddress(): string | null {
  const offered = new URLSearchParams(location.search).get("token");
  if (offered !== null) history.replaceState(null, "", location.pathname + location.hash);
  return offered;
}

/** A client that sends the token, forgets one that is refused, and throws on any failure. */
export function createApi<Paths extends object>() {
  const client = createClient<Paths>();
  client.use({
    onRequest({ request }) {
      request.headers.set("accept-language", language.get());
      if (!request.headers.has("authorization"))
        request.headers.set("authorization", bearer(token.get()).authorization);
    },
    async onResponse({ request, response }) {
      if (response.ok) return;
      const sentOurs = request.headers.get("authorization") === bearer(token.get()).authorization;
      if (response.status === UNAUTHORIZED && sentOurs) token.set("");
      const refusal: { error?: string; zh?: Translations } = await response.json().catch(() => ({}));
      const { error = `${response.status} ${response.statusText}`, zh } = refusal;
      throw new HttpError(response.status, translated(error, zh));
    },
  });
  return client;
}

/** The body of an answer, which is there because a failure has thrown. */
export async function bodyOf<T>(answer: Promise<{ data?: T }>): Promise<NonNullable<T>> {
  return (await answer).data as NonNullable<T>;
}
