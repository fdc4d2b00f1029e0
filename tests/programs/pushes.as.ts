// AssemblyScript: an array grows between other objects, at the only place that resizes.
export function run(): void {
  const numbers = new Array<i32>();
  for (let index = 0; index < 1000; index++) {
    numbers.push(index);
    new ArrayBuffer(index % 3);
  }
}
