import { dictionary, useDictionary } from "./i18n";

const TEXTS = dictionary({
  en: {
    language: "Language",
    theme: "Theme",
    themes: { system: "Auto", light: "Light", dark: "Dark" },
    views: "Views",
    skip: "Skip to the content",
    loading: "Loading…",
    unreachable: "The server does not answer.",
    unsent: "That got no answer from the server. Try it again.",
    retry: "Try again",
    copy: "Copy",
    copied: "Copied",
    justNow: "just now",
    cancel: "Cancel",
    pages: "Pages",
    newer: "Newer",
    older: "Older",
    enableNotifications: "Turn on notifications",
  },
  "zh-CN": {
    language: "语言",
    theme: "主题",
    themes: { system: "自动", light: "浅色", dark: "深色" },
    views: "视图",
    skip: "跳到正文",
    loading: "加载中…",
    unreachable: "服务没有响应。",
    unsent: "刚才的操作没有得到服务的响应，请再试一次。",
    retry: "重试",
    copy: "复制",
    copied: "已复制",
    justNow: "刚刚",
    cancel: "取消",
    pages: "分页",
    newer: "较新",
    older: "较早",
    enableNotifications: "开启通知",
  },
});

export function useSharedTexts() {
  return useDictionary(TEXTS);
}
