import { useLayoutEffect } from "react";
import { Select } from "./controls";
import { LANGUAGES, language } from "./i18n";
import { createSavedStore, useStore } from "./store";
import { useSharedTexts } from "./texts";

const theme = createSavedStore("theme", (saved) =>
  saved === "light" || saved === "dark" ? saved : "system",
);

/** Chooses the language and the theme, and applies them to the document. */
export function Preferences() {
  const texts = useSharedTexts();
  const [chosenLanguage, chosenTheme] = [useStore(language), useStore(theme)];
  useLayoutEffect(() => {
    document.documentElement.lang = chosenLanguage;
    document.documentElement.dataset.theme = chosenTheme;
  }, [chosenLanguage, chosenTheme]);

  return (
    <div className="preferences">
      <Select label={texts.language} options={LANGUAGES} value={chosenLanguage} onChange={language.set} />
      <Select label={texts.theme} options={texts.themes} value={chosenTheme} onChange={theme.set} />
    </div>
  );
}
