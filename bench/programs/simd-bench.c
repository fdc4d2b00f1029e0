// Draws the Mandelbrot set in float lanes, then blurs the picture in 8- and 16-bit lanes.
#include <stdint.h>
#include <wasm_simd128.h>

enum { side = 512, max_iterations = 255, blurs = 400 };

static uint8_t pictures[2][side * side];

static v128_t escape_times(v128_t real, v128_t imaginary) {
  v128_t x = real, y = imaginary, times = wasm_i32x4_splat(0);
  for (int i = 0; i < max_iterations; i++) {
    const v128_t xx = wasm_f32x4_mul(x, x), yy = wasm_f32x4_mul(y, y);
    const v128_t inside = wasm_f32x4_le(wasm_f32x4_add(xx, yy), wasm_f32x4_splat(4));
    if (!wasm_v128_any_true(inside)) break;
    times = wasm_i32x4_sub(times, inside);
    y = wasm_f32x4_add(wasm_f32x4_mul(wasm_f32x4_add(x, x), y), imaginary);
    x = wasm_f32x4_add(wasm_f32x4_sub(xx, yy), real);
  }
  return times;
}

static void draw(uint8_t* picture) {
  const float scale = 2.5f / side;
  for (int i = 0; i < side * side; i += 4) {
    const v128_t columns = wasm_i32x4_add(wasm_i32x4_splat(i % side), wasm_i32x4_make(0, 1, 2, 3));
    const v128_t scaled = wasm_f32x4_mul(wasm_f32x4_convert_i32x4(columns), wasm_f32x4_splat(scale));
    const v128_t times =
        escape_times(wasm_f32x4_sub(scaled, wasm_f32x4_splat(2)), wasm_f32x4_splat(i / side * scale - 1.25f));
    wasm_v128_store32_lane(picture + i,
                           wasm_i8x16_shuffle(times, times, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
  }
}

static v128_t weigh(v128_t around, v128_t centre) {
  return wasm_u16x8_shr(wasm_i16x8_add(wasm_i16x8_mul(around, wasm_i16x8_splat(3)), centre), 2);
}

static void blur(const uint8_t* from, uint8_t* to) {
  for (int i = side; i < side * (side - 1); i += 16) {
    const v128_t across = wasm_u8x16_avgr(wasm_v128_load(from + i - 1), wasm_v128_load(from + i + 1));
    const v128_t down = wasm_u8x16_avgr(wasm_v128_load(from + i - side), wasm_v128_load(from + i + side));
    const v128_t around = wasm_u8x16_avgr(across, down), centre = wasm_v128_load(from + i);
    const v128_t low = weigh(wasm_u16x8_extend_low_u8x16(around), wasm_u16x8_extend_low_u8x16(centre));
    const v128_t high = weigh(wasm_u16x8_extend_high_u8x16(around), wasm_u16x8_extend_high_u8x16(centre));
    wasm_v128_store(to + i, wasm_u8x16_narrow_i16x8(low, high));
  }
}

__attribute__((export_name("run"))) uint32_t run(void) {
  draw(pictures[0]);
  for (int pass = 0; pass < blurs; pass++) blur(pictures[pass % 2], pictures[1 - pass % 2]);

  uint32_t checksum = 0;
  for (int i = 0; i < side * side; i++) checksum = checksum * 31 + pictures[0][i];
  return checksum;
}
