import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

export const aggregates = {
  count: "Count",
  sum: "Sum",
  avg: "Average",
  min: "Minimum",
  max: "Maximum",
};
export type Aggregate = keyof typeof aggregates;

interface ChartChoice {
  x?: string;
  y?: string;
  aggregate?: Aggregate;
}

const useChoices = create(
  persist<Record<string, ChartChoice>>(() => ({}), {
    name: "weir-charts",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** What to chart of the rows with this name on this page. It outlasts filters, runs and reloads. */
export function useChartChoice(name: string) {
  const key = `${location.pathname} ${name}`;
  const chosen = useChoices((choices) => choices[key]) ?? {};
  const choose = (change: ChartChoice) => useChoices.setState({ [key]: { ...chosen, ...change } });
  return [chosen, choose] as const;
}
