// Whether the open files are of one scene.
import { type Deviation, gradeOf } from "./observations.ts";
import type { Files } from "./scene.ts";
import type { Value } from "./value.ts";

function digestsOf(file: Value): Map<string, string> {
  return new Map(file.list("made_from").map((source) => [source.get("file").text(), source.get("digest").text()]));
}

/** One marker may be stuck on wrongly, but hardly all of a link's. */
function strayLink(deviations: Deviation[]): string | undefined {
  const links = Map.groupBy(deviations, ({ link }) => link);
  return [...links].find(([, own]) => own.length > 1 && own.every((each) => gradeOf(each.millimetres) === "off"))?.[0];
}

/** `deviations` are at the solved pose. They tell where the files do not say which photos they were made from. */
export function mismatchOf({ robot, observed, state }: Files, deviations: Deviation[]): string | undefined {
  if (!robot || !observed) return;
  const stranger = deviations.find(({ marker, link }) => marker.link !== undefined && marker.link !== link)?.marker;
  if (stranger) {
    return `${observed.file} is for another robot: ${robot.file} has no marker ${stranger.id} on ${stranger.link}.`;
  }
  if (!state) return;
  const [seen, solved] = [digestsOf(observed), digestsOf(state)];
  if (seen.size > 0 && solved.size > 0) {
    const shared = [...seen.keys()].filter((name) => solved.has(name));
    if (shared.length > 0 && shared.every((name) => seen.get(name) === solved.get(name))) return;
    return `${observed.file} and ${state.file} are of different scenes: they were made from different photos.`;
  }
  const link = strayLink(deviations);
  return (
    link && `${observed.file} and ${state.file} may be of different scenes: no marker of ${link} is near its place.`
  );
}
