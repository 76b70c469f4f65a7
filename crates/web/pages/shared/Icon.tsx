const CIRCLE = "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0";

const PATHS = {
  agents: "M6 3v12a3 3 0 0 0 3 3h9M6 6a3 3 0 0 0 3 3h9M15 6l3 3-3 3M15 15l3 3-3 3",
  attach: "m20 11-8.5 8.5a5 5 0 0 1-7-7L13 4a3.3 3.3 0 0 1 4.7 4.7L9.5 17a1.6 1.6 0 0 1-2.3-2.3L15 7",
  back: "M19 12H5M11 6l-6 6 6 6",
  bell: "M6 10a6 6 0 0 1 12 0v4l2 3H4l2-3zM10 21h4",
  book: "M12 6c-2-1.5-5-2-9-2v14c4 0 7 .5 9 2 2-1.5 5-2 9-2V4c-4 0-7 .5-9 2zM12 6v14",
  branch: "M6 3v12M9 18a3 3 0 1 1-6 0 3 3 0 0 1 6 0M21 6a3 3 0 1 1-6 0 3 3 0 0 1 6 0M18 9a9 9 0 0 1-9 9",
  chart: "M4 4v16h16M9 16v-5M13.5 16V7M18 16v-8",
  check: "m5 13 4.5 4.5L19 7",
  chevron: "m9 6 6 6-6 6",
  clock: `${CIRCLE}M12 7v5l3 2`,
  compress: "M4 12h16M9 4l3 4 3-4M9 20l3-4 3 4",
  computer: "M3 5h18v11H3zM8 20h8M12 16v4",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  cross: "M6 6l12 12M18 6 6 18",
  dot: "M14 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  down: "M12 5v14M6 13l6 6 6-6",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  folder: "M3 5h6l2 3h10v11H3z",
  grid: "M4 4h6v9H4zM14 4h6v5h-6zM4 17h6v3H4zM14 13h6v7h-6z",
  layers: "m12 3 9 5-9 5-9-5zM3 12.5l9 5 9-5M3 17l9 5 9-5",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  message: "M4 5h16v12h-9l-5 4v-4H4z",
  pause: "M9 5v14M15 5v14",
  people: "M13 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M2 21a7 6 0 0 1 14 0M17 4.5a4 4 0 0 1 0 7M22 21a7 6 0 0 0-3-5",
  plug: "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3",
  plus: "M12 5v14M5 12h14",
  pulse: "M3 12h4l3-8 4 16 3-8h4",
  question: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.01`,
  result: "M5 5v7a3 3 0 0 0 3 3h11M15 11l4 4-4 4",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 21 21",
  settings: "M4 7h9M19 7h1M4 17h1M11 17h9M19 7a3 3 0 1 1-6 0 3 3 0 0 1 6 0M11 17a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  shield: "m12 3 8 3v6c0 4.5-3.3 7.5-8 9-4.7-1.5-8-4.5-8-9V6zM9 12l2 2 4-4",
  speaker: "M4 9h4l5-4v14l-5-4H4zM16.5 9a4 4 0 0 1 0 6M19 6a8 8 0 0 1 0 12",
  square: "M7 7h10v10H7z",
  stop: `${CIRCLE}M6 6l12 12`,
  terminal: "m5 7 5 5-5 5M13 18h7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  undo: "M9 14 4 9l5-5M4 9h10.5a5.5 5.5 0 0 1 0 11H11",
  up: "M12 19V5M6 11l6-6 6 6",
  warning: "M12 4 2.5 20h19zM12 10v4M12 17v.01",
};

export type IconName = keyof typeof PATHS;

/** Decoration: the text beside it carries the meaning. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
