import type { Part, Result } from "./results.ts";

/** Words that one camera must all answer to. */
interface Clause {
  camera?: string;
  words: ((result: Result, part: Part) => boolean)[];
}

const escaped = (word: string) => word.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * A word that is a lab, a camera or a verdict means just that. Any other may be anywhere in a name or a path, or begin a
 * word of a reason. Words go with the camera that is named before them, or else with the first.
 */
export class Search {
  private readonly labs = new Set<string>();
  private readonly cameras = new Set<string>();
  private readonly verdicts: Set<string>;

  constructor(results: Result[], verdicts: string[]) {
    for (const { lab, parts } of results) {
      this.labs.add(lab);
      for (const [name] of parts) this.cameras.add(name);
    }
    for (const names of [this.labs, this.cameras]) for (const name of [...names]) names.add(name.toLowerCase());
    this.verdicts = new Set(verdicts);
  }

  /** Gives the parts of a result that the text asks for: none if it does not match, and all unless it names cameras. */
  compile(text: string): (result: Result) => Part[] {
    const clauses: Clause[] = [];
    for (const word of text.toLowerCase().split(/\s+/).filter(Boolean)) {
      const isCamera = this.cameras.has(word) && !this.labs.has(word);
      let clause = clauses.at(-1);
      if (!clause || (isCamera && clause.camera)) {
        clause = { words: [] };
        clauses.push(clause);
      }
      if (isCamera) clause.camera = word;
      else clause.words.push(this.meaningOf(word));
    }
    const isOf = ({ camera }: Clause, [name]: Part) => !camera || name.toLowerCase() === camera;
    return (result) => {
      const holds = (clause: Clause) =>
        result.parts.some((part) => isOf(clause, part) && clause.words.every((fits) => fits(result, part)));
      if (!clauses.every(holds)) return [];
      return clauses[0]?.camera ? result.parts.filter((part) => clauses.some((own) => isOf(own, part))) : result.parts;
    };
  }

  private meaningOf(word: string): Clause["words"][0] {
    if (this.labs.has(word)) return ({ lab }) => lab.toLowerCase() === word;
    if (this.verdicts.has(word)) return (_, [, verdict]) => verdict === word;
    const inName = new RegExp(escaped(word), "iu");
    const inProse = new RegExp(`(?<![\\p{L}\\p{N}](?=[\\p{L}\\p{N}]))${escaped(word)}`, "iu");
    return ({ folder, input, lab, date, lapse }, [name, verdict, , , , remark]) =>
      inName.test(folder) ||
      inName.test(input) ||
      inName.test(lab) ||
      date.includes(word) ||
      inName.test(name) ||
      verdict.startsWith(word) ||
      inProse.test(remark) ||
      inProse.test(lapse);
  }
}
