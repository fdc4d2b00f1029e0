// An Emscripten library: the functions that the core imports.
addToLibrary({
  wasmscope_read_number__sig: 'dppp',
  wasmscope_read_number__deps: ['$UTF8ToString'],
  wasmscope_read_number(address, size, used) {
    const text = UTF8ToString(address, size);
    const hexadecimal = /^[+-]?0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?/i.exec(text);
    const number = (hexadecimal ?? /^[+-]?(?:inf(?:inity)?|nan|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)|/i.exec(text))[0];
    HEAPU32[used >>> 2] = number.length;
    if (!hexadecimal) return Number(number.replace(/inf.*/i, 'Infinity'));
    const [, whole, fraction, exponent] = hexadecimal;
    // In two halves, since the power alone may be out of range.
    const half = ((exponent ?? 0) - 4 * fraction.length) / 2;
    const magnitude = Number(`0x${whole}${fraction}`) * 2 ** Math.floor(half) * 2 ** Math.ceil(half);
    return number[0] === '-' ? -magnitude : magnitude;
  },
});
