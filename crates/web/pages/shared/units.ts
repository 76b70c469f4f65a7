export function fileSize(bytes: number): string {
  if (bytes < 1 << 10) return `${bytes} B`;
  return bytes < 1 << 20 ? `${Math.round(bytes / (1 << 10))} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}
