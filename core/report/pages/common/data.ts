import { byId } from "./dom.ts";

/** What core/report/page.cpp put into the page; null in a page that was opened as it was built. */
export function embedded<Data>(): Data | null {
  const node = byId("data");
  node.remove();
  return JSON.parse(node.textContent || "null");
}

export async function unpack(text: string): Promise<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  const inflater = new DecompressionStream("deflate");
  return new Response(new Blob([bytes]).stream().pipeThrough(inflater)).arrayBuffer();
}
