import { dictionary, useDictionary } from "../../shared/i18n";

const texts = dictionary({
  en: {
    title: "IELTS coach",
    invitation: "Practise English with the IELTS coach",
    welcome: "What shall we practise today?",
    hint: "Write in English or Chinese. The coach answers in English, and explains your mistakes in Chinese.",
    choose: "Exercises",
    exercises: {
      chat: { name: "Small talk", hint: "An easy conversation about your day" },
      interview: { name: "Speaking Part 1", hint: "Short questions on familiar topics" },
      cueCard: { name: "Speaking Part 2", hint: "A cue card for a two-minute answer" },
      essay: { name: "Writing Task 2", hint: "An essay question, and help to plan it" },
    },
    legend: {
      title: "Legend",
      core: "Clause core",
      phrase: "Useful phrase",
      words: "Tap a word for its card",
      keys: "Arrow keys move between words, and Enter opens a word's card.",
    },
    card: {
      title: (word: string) => `Word card: ${word}`,
      none: "The coach gave no card for this word.",
      syllables: "Syllables",
      lemma: "Base form",
      roots: "Roots",
      close: "Close",
    },
    play: { idle: "Listen", loading: "Loading…", playing: "Stop", failed: "Try again" },
    failures: {
      provider: "The speech service failed.",
      local: "The server's voice failed.",
      timeout: "The voice took too long.",
      busy: "The voice is busy.",
      tooLong: "This is too long to read aloud.",
      refused: "The server refused to read this.",
      unreachable: "The server cannot be reached, or the audio broke off.",
      unplayable: "The browser could not play the audio.",
      noVoice:
        "No voice is installed. Install espeak-ng on the server, or an offline English voice on this device.",
    },
  },
  "zh-CN": {
    title: "雅思教练",
    invitation: "和雅思教练练英语",
    welcome: "今天想练点什么？",
    hint: "用英文或中文写都可以。教练用英文回答，用中文讲解你的错误。",
    choose: "选择练习",
    exercises: {
      chat: { name: "随便聊聊", hint: "轻松聊聊你的一天" },
      interview: { name: "口语 Part 1", hint: "日常话题的简短问答" },
      cueCard: { name: "口语 Part 2", hint: "抽一张话题卡，讲两分钟" },
      essay: { name: "写作 Task 2", hint: "出一道大作文题，一起列提纲" },
    },
    legend: {
      title: "图例",
      core: "句子主干",
      phrase: "实用短语",
      words: "点任意单词查看词卡",
      keys: "用方向键在单词间移动，按 Enter 打开词卡。",
    },
    card: {
      title: (word) => `词卡：${word}`,
      none: "教练没有给出这个单词的词卡。",
      syllables: "音节",
      lemma: "原形",
      roots: "词根",
      close: "关闭",
    },
    play: { idle: "朗读", loading: "加载中…", playing: "停止", failed: "重试" },
    failures: {
      provider: "语音服务出错。",
      local: "服务器上的语音程序出错。",
      timeout: "语音生成超时。",
      busy: "语音服务正忙。",
      tooLong: "内容太长，无法朗读。",
      refused: "服务器拒绝了朗读请求。",
      unreachable: "无法连接服务器，或音频传输中断。",
      unplayable: "浏览器无法播放这段音频。",
      noVoice: "没有可用的语音。请在服务器上安装 espeak-ng，或在本设备上安装离线英语语音。",
    },
  },
});

export function useCoachTexts() {
  return useDictionary(texts);
}
