// AssemblyScript: a block moves, grows in place and shrinks.
export function run(): void {
  let block = heap.alloc(1000);
  heap.alloc(1);
  block = heap.realloc(block, 1100);
  block = heap.realloc(block, 1200);
  heap.realloc(block, 50);
  heap.alloc(7);
}
