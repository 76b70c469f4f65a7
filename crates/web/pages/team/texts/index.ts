import { useDictionary } from "../../shared/i18n";
import type { Engine } from "../api";
import { en } from "./en";
import { zh } from "./zh";

export const NAME = "King AI";

export const ENGINE_NAMES: Record<Engine, string> = {
  claude: "Claude Code",
  codex: "Codex",
  copilot: "Copilot CLI",
  grok: "Grok",
  kimi: "Kimi Code",
  opencode: "OpenCode",
};

export function useTexts() {
  return useDictionary({ en, "zh-CN": zh });
}
