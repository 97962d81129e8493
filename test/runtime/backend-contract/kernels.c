// What the contract suite launches. A kernel's arguments are its variables in order of first use.
enum { kCount = 10000 };

#pragma omp begin declare target
long counter = 7;

static long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#pragma omp end declare target

void store_words(long* out, long first, long second) {
#pragma omp target is_device_ptr(out)
  {
    out[0] = first;
    out[1] = second;
  }
}

void double_and_add(long* values, long addend) {
#pragma omp target teams distribute parallel for is_device_ptr(values)
  for (int i = 0; i < kCount; i++) values[i] = 2 * values[i] + addend;
}

void append_digit(unsigned long* number, unsigned long digit) {
#pragma omp target is_device_ptr(number)
  *number = *number * 3 + digit;
}

void count_up(void) {
#pragma omp target
  counter++;
}

void recurse(long* value) {
#pragma omp target is_device_ptr(value)
  *value = fibonacci(*value);
}

void shake_hands(int* flags) {
#pragma omp target is_device_ptr(flags)
  {
#pragma omp atomic write seq_cst
    flags[0] = 1;
    for (int answer = 0; !answer;) {
#pragma omp atomic read seq_cst
      answer = flags[1];
    }
  }
}

void trap(void) {
#pragma omp target
  __builtin_trap();
}

// In a shared library, `counter` would need the runtime to say which binary has it.
int main(void) { return 0; }
