// Gets the files that the reader picks or drops, by themselves or as a folder.
import { byId } from "../common/dom.ts";

/** A folder's files are only those that lie right in it. */
export interface Picked {
  files: File[];
  folder?: string;
}

async function filesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (let before = -1; before < entries.length; ) {
    before = entries.length;
    entries.push(...(await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail))));
  }
  const files = entries.filter((entry): entry is FileSystemFileEntry => entry.isFile);
  return Promise.all(files.map((entry) => new Promise<File>((done, fail) => entry.file(done, fail))));
}

/** Chromium lets a page that was opened from disk read a folder only through its handle. */
async function filesOfHandle(handle: Promise<FileSystemDirectoryHandle>): Promise<File[]> {
  const files: File[] = [];
  for await (const entry of (await handle).values()) if (entry.kind === "file") files.push(await entry.getFile());
  return files;
}

type DroppedItem = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemDirectoryHandle> };

/** The items can be asked only while the event lasts, so nothing is awaited before. */
function dropped(items: DroppedItem[]): Promise<Picked[]> {
  const loose: File[] = [];
  const folders: Promise<Picked>[] = [];
  for (const item of items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) {
      const handle = item.getAsFileSystemHandle?.();
      const files = handle ? filesOfHandle(handle) : filesIn(entry as FileSystemDirectoryEntry);
      folders.push(files.then((found) => ({ files: found, folder: entry.name })));
    } else if (file) loose.push(file);
  }
  return Promise.all([...folders, ...(loose.length > 0 ? [{ files: loose }] : [])]);
}

function chosen(input: HTMLInputElement): Picked[] {
  const all = [...(input.files ?? [])];
  input.value = ""; // so that the same file can be chosen again
  if (!all[0]) return [];
  if (!input.webkitdirectory) return [{ files: all }];
  const files = all.filter((file) => file.webkitRelativePath.split("/").length === 2);
  return [{ files, folder: all[0].webkitRelativePath.split("/")[0] }];
}

export function onPick(take: (picked: Promise<Picked[]>) => void): void {
  for (const input of ["files", "folder"].map((id) => byId<HTMLInputElement>(id))) {
    input.addEventListener("change", () => take(Promise.resolve(chosen(input))));
  }
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.documentElement.classList.toggle("dragging", type === "dragover");
      if (type === "drop") take(dropped([...(event.dataTransfer?.items ?? [])]));
    });
  }
}
