// With no argument it is right. With one it reads a stale value, and with two it has a race.
int main(int count, char** words) {
  int values[64] = {0}, sum = 0;
#pragma omp target data map(values)
  {
#pragma omp target teams distribute parallel for map(sum)
    for (int i = 0; i < 64; i++) {
      values[i] = i;
      if (count == 3) sum++;
    }
    if (count == 2) sum = values[7];
  }
  return values[63] != 63 + sum;
}
