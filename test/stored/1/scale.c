#pragma omp declare target
int factor = 3;
#pragma omp end declare target

void scale(int* values, int count) {
#pragma omp target teams distribute parallel for map(values[0 : count])
  for (int i = 0; i < count; i++) values[i] *= factor;
}
