// The CUDA C twin of `distance_field.rs`.
struct ShapeRecord {
  unsigned kind;
  float x, y, a, b;
};

extern "C" __global__ void
    distance_field(const ShapeRecord *__restrict__ scene, float *__restrict__ field, int rows,
                   int columns, int count) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float nearest = INFINITY;
  for (int s = 0; s < count; s++) {
    ShapeRecord shape = scene[s];
    float dx = x - shape.x, dy = y - shape.y, distance;
    switch (shape.kind) {
      case 0: distance = sqrtf(dx * dx + dy * dy) - shape.a; break;
      case 1: distance = fmaxf(fabsf(dx) - shape.a, fabsf(dy) - shape.b); break;
      default: distance = fabsf(sqrtf(dx * dx + dy * dy) - shape.a) - shape.b;
    }
    nearest = fminf(nearest, distance);
  }
  field[y * columns + x] = nearest;
}
