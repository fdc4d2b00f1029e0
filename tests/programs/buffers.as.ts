// AssemblyScript: `put` looks like the stub runtime's resize, and `make` like a constructor of the library.
function put(buffer: usize, wanted: u32): u32 {
  const capacity = load<u32>(buffer);
  if (wanted > capacity) return capacity << 1;
  store<u8>(buffer + capacity, 1);
  return capacity;
}

export function make(size: i32): i32 {
  return new ArrayBuffer(size).byteLength + new ArrayBuffer(2 * size).byteLength;
}

export function run(): void {
  const buffer = heap.alloc(1000);
  store<u32>(buffer, 100);
  for (let turn = 0; turn < 100; turn++) put(buffer, make(1000));
}
