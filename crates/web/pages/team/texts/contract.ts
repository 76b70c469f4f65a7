import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    title: "Structured reply",
    on: "On",
    schema: "JSON Schema",
    schemaHint: "The agent answers with an object that fits it. Leave it empty for plain replies.",
    notJson: (cause: string) => `This is not JSON: ${cause}`,
    noProperties: "The schema has to describe an object, with its fields under “properties”.",
    body: "Body field",
    bodyHint: "Its text is posted as the reply.",
    data: "Data field",
    dataHint: "Kept with the message, for programs to read.",
    choose: "Choose…",
    none: "None",
  },
  "zh-CN": {
    title: "结构化回复",
    on: "已启用",
    schema: "JSON Schema",
    schemaHint: "智能体会用符合它的对象作答。留空则使用普通回复。",
    notJson: (cause: string) => `这不是 JSON：${cause}`,
    noProperties: "Schema 必须描述一个对象，并在“properties”下列出字段。",
    body: "正文字段",
    bodyHint: "它的文本会作为回复发出。",
    data: "数据字段",
    dataHint: "随消息保存，供程序读取。",
    choose: "请选择…",
    none: "无",
  },
});

export function useContractTexts() {
  return useDictionary(TEXTS);
}
