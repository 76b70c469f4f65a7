import { Segments, Select } from "../../shared/controls";
import { spelledOut } from "../../shared/Literal";
import type { Computer, Schemas } from "../api";
import { type Team, usableComputers } from "../state/team";
import { useTexts } from "../texts";

/** A folder of one computer. An empty `path` is the agent's own. */
export interface Folder {
  key: string;
  computer: Computer;
  path: string;
  is_repository: boolean;
}

export function keyOf(computer: string | null | undefined, path: string | null | undefined): string {
  return `${computer} ${path ?? ""}`;
}

/** All that the computers offer, the default one first. */
export function foldersOf(team: Team): Folder[] {
  return usableComputers(team)
    .filter(({ status }) => status.version)
    .flatMap((computer) =>
      [...computer.status.workspaces, { path: "", is_repository: false }].map((workspace) => ({
        ...workspace,
        computer,
        key: keyOf(computer.id, workspace.path),
      })),
    );
}

export function useFolderLabel(): (
  path: string | null | undefined,
  computer: Computer | undefined,
) => string {
  const texts = useTexts().start;
  return (path, computer) => spelledOut(texts.folderOn(path || texts.ownFolder, computer?.name));
}

export interface PlaceChoice {
  /** A `Folder`'s key. */
  folder: string;
  isolation: Schemas["Isolation"];
  setup: string;
}

interface PlaceFieldsProps {
  folders: Folder[];
  choice: PlaceChoice;
  /** What the chosen folder is called, if it is not among those on offer. */
  otherLabel?: string;
  onChange: (change: Partial<PlaceChoice>) => void;
}

/** The rows of a `dl` that say where a conversation works. */
export function PlaceFields({ folders, choice, otherLabel, onChange }: PlaceFieldsProps) {
  const [texts, labelOf] = [useTexts().start, useFolderLabel()];
  const folder = folders.find(({ key }) => key === choice.folder);
  const options = Object.fromEntries(
    folders.map(({ key, path, computer }) => [key, labelOf(path, computer)]),
  );
  return (
    <>
      <dt>{texts.workspace}</dt>
      <dd>
        <Select
          label={texts.workspace}
          options={folder ? options : { [choice.folder]: otherLabel ?? "", ...options }}
          value={choice.folder}
          onChange={(folder) => onChange({ folder })}
        />
      </dd>
      {folder && (
        <>
          <dt>{texts.where}</dt>
          <dd>
            {folder.is_repository && (
              <Segments
                label={texts.where}
                options={texts.isolations}
                value={choice.isolation}
                onChange={(isolation) => onChange({ isolation })}
              />
            )}
            <p className="muted">
              {folder.is_repository ? texts.isolationHints[choice.isolation] : texts.noRepository}
            </p>
          </dd>
        </>
      )}
      {choice.isolation === "worktree" && (
        <>
          <dt>{texts.setup}</dt>
          <dd>
            <input
              className="mono"
              aria-label={texts.setup}
              placeholder="npm ci"
              value={choice.setup}
              onChange={(event) => onChange({ setup: event.target.value })}
            />
            <p className="muted">{texts.setupHint}</p>
          </dd>
        </>
      )}
    </>
  );
}
