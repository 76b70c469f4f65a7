// The coach's messages, with replies and voices that a real engine and a real voice would seldom give.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { setting } from "../setting";
import { Computer } from "./computer";
import { expect, test } from "./fixtures";
import type { Server } from "./server";

/** Opens the coach's conversation, and gives a way to have it say something. */
async function study(page: Page, server: Server) {
  const computer = await Computer.pair(server);
  await page.goto(`${server.link}#/study`);
  await page.waitForURL(/ielts-study/);
  const lessons = page.locator(".lesson");
  let count = 0;
  return async (text: string, data?: unknown) => {
    await server.call("messages/send", { id: `m${count}`, conversation: "ielts-study", text: "Go on" });
    await (await computer.nextTurn()).reply(text, data);
    await expect(lessons).toHaveCount(++count);
    return lessons.nth(count - 1);
  };
}

/** The variables hold for this one run of the server. */
async function restart(server: Server, variables: Record<string, string>) {
  const usual = setting.environment;
  await server.stop();
  setting.environment = { ...usual, ...variables };
  await server.start();
  setting.environment = usual;
}

const card = (token: string, meaningZh: string) => ({ token, meaningZh });
const sentence = (text: string, core: string, ...phrases: string[]) => ({
  text,
  clauses: [{ text, core, phrases }],
});

test("a mark lands on its own clause, or nowhere", async ({ page, server }) => {
  const teach = await study(page, server);
  const lesson = await teach(
    "I can't swim. I can dive. I can dive. The man who called is well‑known at home.",
    {
      sentences: [
        sentence("I can't swim.", "I can", "deep water"),
        sentence("i can DIVE", "I can"),
        sentence("I can dive.", "can dive", "I can"),
        sentence("Nobody said this.", "The man"),
        null,
        { text: 7, clauses: "none" },
        {
          text: "The man who called is well-known at home.",
          clauses: [
            {
              text: "The man is well-known at home",
              core: "is well known",
              phrases: ["known at", 3, "", "at home"],
            },
            { text: "who called", core: "who called" },
          ],
        },
      ],
    },
  );
  await expect(lesson.locator("mark.core")).toHaveText(["I can", "can dive", "who called", "is well‑known"]);
  await expect(lesson.locator("mark.phrase")).toHaveText(["at home"]);
  await expect(lesson.locator("mark").getByRole("button", { name: "can't" })).toHaveCount(0);

  for (const data of [undefined, "cards", [], { sentences: {}, cards: [null, 1, { token: "Fine" }] }]) {
    const bare = await teach("Fine words.", data);
    await bare.getByRole("button", { name: "Fine" }).click();
    await expect(page.getByRole("dialog")).toContainText("no card");
    await page.keyboard.press("Escape");
  }
});

test("a word finds its own card however it is spelt, and Markdown stays", async ({ page, server }) => {
  const teach = await study(page, server);
  const text = [
    "# DON’T tell us about the US",
    "- She go**es** to a `café` e.g. a part-time one /pɑːt/",
    "| book | [site](https://example.com) |\n|-|-|\n| won't | <b>hi</b> |",
    "```js\nlet code\n```",
    "**注意：**这里",
  ].join("\n\n");
  const cards = [
    ...[card("don't", "不要"), card("us", "我们"), card("US", "美国"), card("goes", "去")],
    ...[card("cafe\u0301", "咖啡馆"), card("e.g.", "例如"), card("part", "部分"), card("won", "赢了")],
    ...[card("book", "书"), card("Book", "书"), card("book", "<i>预订</i>")],
  ];
  const lesson = await teach(text, { cards });
  const meanings = {
    "DON’T": ["不要"],
    us: ["我们"],
    US: ["美国"],
    goes: ["去"],
    café: ["咖啡馆"],
    "e.g.": ["例如"],
    part: ["部分"],
    time: [],
    "won't": [],
    book: ["书", "<i>预订</i>"],
  };
  for (const [name, senses] of Object.entries(meanings)) {
    await lesson.getByRole("button", { name, exact: true }).click();
    await expect(page.getByRole("dialog", { name: `Word card: ${name}` })).toBeVisible();
    await expect(page.locator(".word-card .meaning")).toHaveText(senses);
    await page.keyboard.press("Escape");
  }
  await expect(lesson.locator("h3, li code, th a, pre")).toHaveText([/^DON’T/, "café", "site", "let code"]);
  await expect(lesson.locator("strong")).toHaveText(["es", "注意："]);
  await expect(lesson.locator("td").last()).toHaveText("<b>hi</b>");
  await expect(lesson.locator("a .word, pre .word, .word:text('pɑ')")).toHaveCount(0);
});

test("cards work by keyboard alone", async ({ page, server }) => {
  const teach = await study(page, server);
  const lesson = await teach("One two three.", { cards: [card("two", "二"), card("three", "三")] });
  const [press, dialog] = [(key: string) => page.keyboard.press(key), page.getByRole("dialog")];
  const word = (name: string) => lesson.getByRole("button", { name, exact: true });
  await lesson.locator(".play").focus();
  await press("Shift+Tab");
  await expect(word("One")).toBeFocused();
  await press("ArrowRight");
  await press("Enter");
  await expect(dialog).toBeFocused();
  await expect(dialog).toContainText("二");
  await press("ArrowRight");
  await expect(dialog).toContainText("三");
  await press("Tab");
  await expect(dialog.locator(".play")).toBeFocused();
  await press("Escape");
  await expect(dialog).toBeHidden();
  await expect(word("three")).toBeFocused();
});

test.describe("on a Chinese phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true, locale: "zh-CN" });

  test("a card opens within the screen, and beside its word", async ({ page, server }) => {
    const teach = await study(page, server);
    const lesson = await teach(`${"Practice makes perfect. ".repeat(30)}Goodbye`);
    const [word, dialog] = [lesson.getByRole("button", { name: "Goodbye" }), page.getByRole("dialog")];
    await word.tap();
    await expect(dialog).toContainText("教练没有给出");
    await expect(dialog).toBeInViewport({ ratio: 1 });
    await word.tap();
    await expect(dialog).toBeHidden();
    await word.tap();
    await page.locator(".legend").tap();
    await expect(dialog).toBeHidden();
  });
});

test("without a voice on the server, an offline one of the browser reads the English", async ({
  page,
  server,
}) => {
  await restart(server, { PATH: "" });
  await page.addInitScript(() => {
    const voices = [{ name: "Online", lang: "en-GB", localService: false }];
    const said: string[][] = [];
    const speak = (utterance: SpeechSynthesisUtterance) => {
      said.push([utterance.voice?.name ?? "", utterance.text]);
      utterance.onstart?.(new Event("start") as SpeechSynthesisEvent);
    };
    class Utterance {
      constructor(readonly text: string) {}
    }
    Object.assign(speechSynthesis, {
      getVoices: () => voices,
      speak,
      cancel: () => said.push(["cancelled"]),
    });
    Object.assign(window, { voices, said, SpeechSynthesisUtterance: Utterance });
  });
  const teach = await study(page, server);
  const lesson = await teach(
    [
      "You ~~goed~~ **went** there (去了) 🎉. See https://example.com",
      "```\ncode\n```",
      "Useful phrases: by and large",
      "这句话几乎全是中文 went",
      "**Tip:** say went /wɛnt/, never goed.",
    ].join("\n\n"),
  );
  const play = lesson.locator(".play");
  await play.click();
  await expect(lesson.getByRole("alert")).toContainText("No voice is installed");

  await page.evaluate('voices.push({ name: "Offline", lang: "en-US", localService: true })');
  await play.click();
  await expect(play).toHaveText("Stop");
  await play.click();
  expect(await page.evaluate("said")).toEqual([
    ["Offline", "You went there. See\nsay went, never goed."],
    ["cancelled"],
  ]);
  await expect((await teach("全是中文。")).locator(".play")).toHaveCount(0);
});

/** A second of silence at 24 kHz, behind a summary frame that says how long it is. */
function mp3(): Buffer {
  const [frames, header] = [42, Buffer.from([0xff, 0xf3, 0xc4, 0xc0])];
  const frame = (...content: Buffer[]) => Buffer.concat([header, Buffer.alloc(9), ...content], 384);
  const summary = frame(Buffer.from("Info"), Buffer.from([0, 0, 0, 1, 0, 0, 0, frames]));
  return Buffer.concat([summary, ...Array.from({ length: frames }, () => frame())]);
}

test("Cloudflare's failures show with their cause, and its pieces play as one", async ({ page, server }) => {
  let [status, audio] = [401, Buffer.from("not sound")] as [number, Buffer];
  const cloudflare = createServer((request, response) => {
    if (request.method === "GET") return response.setHeader("content-type", "audio/mpeg").end(audio);
    const answer = status === 200 ? { audio: `${origin}/audio` } : { errors: [{ message: "Bad key" }] };
    response.writeHead(status).end(JSON.stringify(answer));
  });
  await once(cloudflare.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(cloudflare.address() as AddressInfo).port}`;
  await restart(server, {
    CLOUDFLARE_AI_REST_FALLBACK: "1",
    CLOUDFLARE_ACCOUNT_ID: "acme",
    CLOUDFLARE_AI_API_TOKEN: "dummy",
    CLOUDFLARE_API_BASE_URL: `${origin}/client/v4`,
  });
  await page.addInitScript(() => {
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
      return play.call(Object.assign(window, { speaker: this }).speaker);
    };
  });
  const teach = await study(page, server);
  const lesson = await teach("This sentence is read out again and again. ".repeat(70));
  const [play, alert] = [lesson.locator(".play"), lesson.getByRole("alert")];

  await play.click();
  await expect(alert).toHaveText(
    "The speech service failed. Cloudflare answered 401: Bad key (the token needs the permission Account > Workers AI > Read)",
  );
  status = 200;
  await play.click();
  await expect(alert).toContainText("could not play");
  audio = mp3();
  await play.click();
  await expect.poll(() => page.evaluate("speaker.ended")).toBe(true);
  expect(await page.evaluate("speaker.currentTime")).toBeCloseTo(3, 0);
  await expect(play).toHaveText("Listen");
});
