void scale(int* values, int count);
void add_fields(int* values);
int total(const int* values, int count);

int main(void) {
  int values[8] = {1, 1, 1, 1, 1, 1, 1, 1};
  scale(values, 8);
  add_fields(values);
  return total(values, 8) != 8 * 3 + 10 + 4 * 20;
}
