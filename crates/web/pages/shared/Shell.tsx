import { type ReactNode, useEffect, useRef } from "react";
import { Icon, type IconName } from "./Icon";
import { Preferences } from "./Preferences";
import { linkTo } from "./route";
import type { Tone } from "./surfaces";
import { useSharedTexts } from "./texts";

export interface Destination {
  view: string;
  label: string;
  icon: IconName;
  count?: { value: number; tone: Tone };
}

interface ShellProps {
  name: string;
  logo: string;
  destinations: Destination[];
  current: string;
  status?: ReactNode;
  children: ReactNode;
}

/** A side bar and the view. At phone width the bar splits into a header and tabs. */
export function Shell({ name, logo, destinations, current, status, children }: ShellProps) {
  const texts = useSharedTexts();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(current);
  useEffect(() => {
    if (shown.current === current) return;
    shown.current = current;
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [current]);

  return (
    <div className="shell">
      <button type="button" className="button skip" onClick={() => main.current?.focus()}>
        {texts.skip}
      </button>
      <header className="bar">
        <span className="brand">
          <img src={logo} alt="" />
          {name}
        </span>
        <nav aria-label={texts.views}>
          {destinations.map(({ view, label, icon, count }) => (
            <a key={view} href={linkTo(view)} aria-current={view === current ? "page" : undefined}>
              <Icon name={icon} />
              <span>{label}</span>
              {!!count?.value && (
                <b className={`count ${count.tone}`}>{count.value > 99 ? "99+" : count.value}</b>
              )}
            </a>
          ))}
        </nav>
        {status}
        <Preferences />
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}
