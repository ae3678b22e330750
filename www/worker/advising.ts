// Advice and the table of stages, which both kinds of worker give: of a log, or of its scenario.

import type { AdviceStep, StageTable } from "./protocol.ts";
import { Recent } from "./recent.ts";

interface Advisable<Adviser> {
  stages(): StageTable;
  adviser(deadline: string): Adviser;
  advise(adviser: Adviser, measures: string): AdviceStep;
}

export type Advising<Subject> = {
  stages(subject: Subject): StageTable;
  /** `measures` are those of every run that the search has asked for so far. */
  advise(subject: Subject, deadline: string, measures: string[]): AdviceStep;
};

export function advising<Subject, Adviser extends { free(): void }>(
  holderOf: (subject: Subject) => Advisable<Adviser>,
): Advising<Subject> {
  const advisers = new Recent<Adviser>(1);
  return {
    stages: (subject) => holderOf(subject).stages(),
    advise(subject, deadline, measures) {
      const holder = holderOf(subject);
      const adviser = advisers.get([subject, deadline], () => holder.adviser(deadline));
      return holder.advise(adviser, `[${measures}]`);
    },
  };
}
