// What a profile reports. src/formats/summary.hpp writes these shapes.

/** A figure that was not measured is absent: counts in sample mode, and an import's instructions. */
export interface Figures {
  calls?: number;
  selfInstructions?: number;
  /** With its callees. Recursion counts each instruction once. */
  totalInstructions?: number;
  selfMs: number;
  totalMs: number;
}

export interface FunctionSummary extends Figures {
  /** Tells apart two functions of one name, within this profile. */
  id: number;
  module: string;
  /** In the module's function index space. */
  index?: number;
  name: string;
  /** As the module spells it. */
  rawName: string;
  file?: string;
  line?: number;
}

export interface Capability {
  name: string;
  state: 'enabled' | 'disabled' | 'unavailable';
  requested: boolean;
  reason: string;
}

export interface Summary {
  /** Hottest first. */
  functions: FunctionSummary[];
  capabilities: Capability[];
  artifacts: { name: string; path: string }[];
  /** Whatever was thinned, folded, dropped or repaired. */
  warnings: string[];
}

export interface TreeNode extends Figures {
  /** The index of an earlier node, or null for a root. */
  parent: number | null;
  /** An `id` of the summary. */
  function: number;
  name: string;
}

export interface Tree {
  nodes: TreeNode[];
}
