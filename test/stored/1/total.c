int total(const int* values, int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for map(to : values[0 : count]) reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}
