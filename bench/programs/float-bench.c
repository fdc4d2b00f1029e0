// Sixteen bodies pull on each other: double-precision arithmetic, square roots and loads.
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { body_count = 16, steps = 60000 };

typedef struct {
  double position[3], velocity[3], mass;
} Body;

static Body bodies[body_count];

static void attract(Body* a, Body* b, double dt) {
  double offset[3], squared = 0.01;  // softened, so that a near miss stays finite
  for (int k = 0; k < 3; k++) {
    offset[k] = b->position[k] - a->position[k];
    squared += offset[k] * offset[k];
  }
  const double pull = dt / (squared * sqrt(squared));
  for (int k = 0; k < 3; k++) {
    a->velocity[k] += offset[k] * b->mass * pull;
    b->velocity[k] -= offset[k] * a->mass * pull;
  }
}

static void advance(double dt) {
  for (int i = 0; i < body_count; i++) {
    for (int j = i + 1; j < body_count; j++) attract(&bodies[i], &bodies[j], dt);
    for (int k = 0; k < 3; k++) bodies[i].position[k] += bodies[i].velocity[k] * dt;
  }
}

__attribute__((export_name("run"))) uint32_t run(void) {
  for (int i = 0; i < body_count; i++) {
    bodies[i] = (Body){{i % 4, i / 4, i % 3}, {0.1 * (i / 4), -0.1 * (i % 4), 0}, 1 + 0.125 * i};
  }
  for (int step = 0; step < steps; step++) advance(0.001);

  uint32_t words[sizeof bodies / (sizeof(uint32_t))], checksum = 0;
  memcpy(words, bodies, sizeof bodies);
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) checksum = checksum * 31 + words[i];
  return checksum;
}
