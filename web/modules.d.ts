declare module '*.sql' {
  const text: string;
  export default text;
}

declare module '*.lua' {
  const text: string;
  export default text;
}

declare module '*.py' {
  const text: string;
  export default text;
}

/** The library comes without types. These are the parts that profile/flame-graph.ts uses. */
declare module 'd3-flame-graph' {
  import type { Selection } from 'd3-selection';

  module 'd3-selection' {
    interface Selection<GElement, Datum, PElement, PDatum> {
      /** From d3-transition, which the library loads. */
      interrupt(): this;
    }
  }

  interface Chart<Data> {
    (selection: Selection<HTMLElement, Data, null, undefined>): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    inverted(rootOnTop: boolean): this;
    resetHeightOnZoom(reset: boolean): this;
    tooltip(tooltip: (() => void) & { show(): void; hide(): void }): this;
  }

  export default function flamegraph<Data extends { name: string; value: number; children: Data[] }>(): Chart<Data>;
}
