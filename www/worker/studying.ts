// What both kinds of worker are asked: of an open log, or of a scenario alone.

import type { AdviceStep, Remedies, Report, StageTable } from "./protocol.ts";
import { Recent } from "./recent.ts";

interface Adviser {
  step(deadline: number | undefined, measures: string): AdviceStep;
  free(): void;
}

interface Study {
  report(): Report;
  remedies(finding: number): Remedies;
  stages(): StageTable;
  adviser(): Adviser;
}

export type Studying<Subject> = {
  /** With its risk and its fixes, which take many runs. */
  report(subject: Subject): Report;
  remedies(subject: Subject, finding: number): Remedies;
  stages(subject: Subject): StageTable;
  /** `measures` are those of every run that the search has asked for so far. */
  advise(subject: Subject, deadline: number | undefined, measures: string[]): AdviceStep;
};

export function studying<Subject>(studyOf: (subject: Subject) => Study): Studying<Subject> {
  const advisers = new Recent<Adviser>(1);
  return {
    report: (subject) => studyOf(subject).report(),
    remedies: (subject, finding) => studyOf(subject).remedies(finding),
    stages: (subject) => studyOf(subject).stages(),
    advise: (subject, deadline, measures) =>
      advisers.get(subject, () => studyOf(subject).adviser()).step(deadline, `[${measures}]`),
  };
}
