import { useEffect, useState } from "react";
import { Icon } from "../../shared/Icon";
import { Literal, spelledOut } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { Failure } from "../../shared/surfaces";
import { MINUTE } from "../../shared/time";
import { fileSize } from "../../shared/units";
import { type Attachment, api, insist } from "../api";

export function isImage({ media_type }: Attachment): boolean {
  return media_type.startsWith("image/");
}

/** Fetched with the token in a header: an address that held it could be copied and passed on. */
export function Picture({ attachment: { id, name } }: { attachment: Attachment }) {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    const life = new AbortController();
    const show = (content: Blob) => {
      const made = URL.createObjectURL(content);
      life.signal.addEventListener("abort", () => URL.revokeObjectURL(made));
      setAddress(made);
    };
    // A picture that cannot be had shows its name.
    insist(() => api.download(id), life.signal).then(show, () => {});
    return () => life.abort();
  }, [id]);
  return <img src={address} alt={spelledOut(name)} />;
}

export function FileLabel({ name, size }: { name: string; size: number }) {
  return (
    <>
      <span className="clipped">
        <Literal text={name} />
      </span>
      <small className="muted">{fileSize(size)}</small>
    </>
  );
}

async function save({ id, name }: Attachment) {
  const href = URL.createObjectURL(await api.download(id));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), MINUTE);
}

export function Attachments({ attachments }: { attachments: Attachment[] }) {
  const saving = useAction();
  const [enlarged, setEnlarged] = useState<string>();
  if (attachments.length === 0) return null;
  return (
    <div className="toolbar attachments">
      {attachments.map((file) =>
        isImage(file) ? (
          <button
            key={file.id}
            type="button"
            className="picture"
            aria-pressed={enlarged === file.id}
            onClick={() => setEnlarged(enlarged === file.id ? undefined : file.id)}
          >
            <Picture attachment={file} />
          </button>
        ) : (
          <button key={file.id} type="button" className="chip" onClick={() => saving.run(() => save(file))}>
            <Icon name="file" />
            <FileLabel {...file} />
          </button>
        ),
      )}
      {saving.error && <Failure error={saving.error} />}
    </div>
  );
}
