// Draws three balls on a chequered floor as text. Each pass over the picture is one block in a flame chart.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Marks the functions that a profile should show; the vector arithmetic is inlined into them.
#define VISIBLE __attribute__((noinline)) static

enum { columns = 78, rows = 30, samples_per_side = 4, samples_per_row = columns * samples_per_side * samples_per_side };
enum { sun_rays = 12, sky_rays = 20, mirror_rays = 8 };

typedef struct {
  float x, y, z;
} Vector;

typedef struct {
  Vector centre;
  float radius, colour, shine;
} Ball;

typedef struct {
  bool is_hit;
  Vector point, normal, incoming;
  float colour, shine;
} Surface;

static const Ball balls[] = {
    {{0.0f, 1.2f, 5.2f}, 1.2f, 0.95f, 0.1f},
    {{-2.3f, 0.8f, 4.6f}, 0.8f, 0.5f, 0.6f},
    {{2.0f, 0.6f, 4.0f}, 0.6f, 0.9f, 0.2f},
};
static const Vector eye = {0.0f, 1.7f, 0.0f};
static const Vector sun = {-0.5f, 0.7f, -0.5f};

static Surface surfaces[rows][samples_per_row];
static float brightness[rows][samples_per_row];

static Vector add_scaled(Vector a, Vector b, float k) { return (Vector){a.x + b.x * k, a.y + b.y * k, a.z + b.z * k}; }
static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector v) { return add_scaled((Vector){0}, v, 1 / sqrtf(dot(v, v))); }

static float noise(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return (float)(int32_t)state / 2147483648.0f;
}

VISIBLE Vector scatter(Vector direction, float spread) {
  const float x = noise(), y = noise(), z = noise();
  return unit(add_scaled(direction, (Vector){x, y, z}, spread));
}

VISIBLE Surface trace_ray(Vector from, Vector direction) {
  float nearest = direction.y < 0 ? -from.y / direction.y : INFINITY;
  const Ball* hit = NULL;
  for (const Ball* ball = balls; ball < balls + sizeof balls / sizeof *balls; ball++) {
    const Vector offset = add_scaled(ball->centre, from, -1);
    const float along = dot(offset, direction);
    const float inside = ball->radius * ball->radius - dot(offset, offset) + along * along;
    if (along > 0 && inside > 0 && along - sqrtf(inside) < nearest) {
      nearest = along - sqrtf(inside);
      hit = ball;
    }
  }
  if (nearest > 11) return (Surface){.is_hit = false};

  const Vector point = add_scaled(from, direction, nearest * 0.999f);
  if (hit) return (Surface){true, point, unit(add_scaled(point, hit->centre, -1)), direction, hit->colour, hit->shine};
  const bool is_light_tile = (int)(floorf(point.x) + floorf(point.z)) & 1;
  return (Surface){true, point, {0, 1, 0}, direction, is_light_tile ? 0.55f : 0.15f, 0.1f};
}

VISIBLE float sunlight(const Surface* surface) {
  int lit = 0;
  for (int i = 0; i < sun_rays; i++) lit += !trace_ray(surface->point, scatter(sun, 0.08f)).is_hit;
  return 0.8f * surface->colour * fmaxf(dot(surface->normal, sun), 0) * lit / sun_rays;
}

VISIBLE float skylight(const Surface* surface) {
  int open = 0;
  for (int i = 0; i < sky_rays; i++) open += !trace_ray(surface->point, scatter(surface->normal, 0.9f)).is_hit;
  return 0.3f * surface->colour * open / sky_rays;
}

VISIBLE float reflection(const Surface* surface) {
  const Vector mirrored = add_scaled(surface->incoming, surface->normal, -2 * dot(surface->incoming, surface->normal));
  float seen = 0;
  for (int i = 0; i < mirror_rays; i++) seen += trace_ray(surface->point, scatter(mirrored, 0.05f)).colour;
  return surface->shine * seen / mirror_rays;
}

VISIBLE void look_along_row(int row) {
  for (int i = 0; i < samples_per_row; i++) {
    const float x = (float)(i / samples_per_side) / samples_per_side;
    const float y = row + (float)(i % samples_per_side) / samples_per_side;
    // A character is about twice as tall as it is wide.
    const Vector direction = {(x - columns / 2.0f) / 54, (rows * 0.27f - y) / 27, 1};
    surfaces[row][i] = trace_ray(eye, unit(direction));
  }
}

VISIBLE void light_row(int row, float (*light)(const Surface*)) {
  for (int i = 0; i < samples_per_row; i++) {
    if (surfaces[row][i].is_hit) brightness[row][i] += light(&surfaces[row][i]);
  }
}

VISIBLE void find_surfaces(void) {
  for (int row = 0; row < rows; row++) look_along_row(row);
}

VISIBLE void add_sunlight(void) {
  for (int row = 0; row < rows; row++) light_row(row, sunlight);
}

VISIBLE void add_skylight(void) {
  for (int row = 0; row < rows; row++) light_row(row, skylight);
}

VISIBLE void add_reflections(void) {
  for (int row = 0; row < rows; row++) light_row(row, reflection);
}

VISIBLE void print_picture(void) {
  static const char shades[] = " .:-=+*#%@";
  enum { samples = samples_per_side * samples_per_side, brightest = sizeof shades - 2 };
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      float sum = 0;
      for (int i = 0; i < samples; i++) sum += brightness[row][column * samples + i];
      putchar(shades[(int)(fminf(sum / samples, 1) * brightest + 0.5f)]);
    }
    putchar('\n');
  }
}

int main(void) {
  find_surfaces();
  add_sunlight();
  add_skylight();
  add_reflections();
  print_picture();
}
