#include "device/openmp/primitives.h"

namespace ferry::devicert {

using Byte = unsigned char;

extern "C" {

// The code generators turn these three into loops.
void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
void* memmove(void* to, const void* from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}
void* memset(void* to, int32_t value, size_t bytes) { return __builtin_memset(to, value, bytes); }

int32_t memcmp(const Byte* a, const Byte* b, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

int32_t bcmp(const Byte* a, const Byte* b, size_t bytes) { return memcmp(a, b, bytes); }

const Byte* memchr(const Byte* memory, int32_t wanted, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    if (memory[i] == Byte(wanted)) return memory + i;
  return nullptr;
}

size_t strnlen(const Byte* text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length] != 0) length++;
  return length;
}

size_t strlen(const Byte* text) { return strnlen(text, SIZE_MAX); }

int32_t strncmp(const Byte* a, const Byte* b, size_t limit) {
  for (size_t i = 0; i < limit; i++)
    if (a[i] != b[i] || a[i] == 0) return a[i] - b[i];
  return 0;
}

int32_t strcmp(const Byte* a, const Byte* b) { return strncmp(a, b, SIZE_MAX); }

Byte* strcpy(Byte* to, const Byte* from) {
  memcpy(to, from, strlen(from) + 1);
  return to;
}

Byte* strncpy(Byte* to, const Byte* from, size_t bytes) {
  size_t length = strnlen(from, bytes);
  memcpy(to, from, length);
  memset(to + length, 0, bytes - length);
  return to;
}

Byte* strncat(Byte* to, const Byte* from, size_t limit) {
  Byte* end = to + strlen(to);
  size_t length = strnlen(from, limit);
  memcpy(end, from, length);
  end[length] = 0;
  return to;
}

Byte* strcat(Byte* to, const Byte* from) { return strncat(to, from, SIZE_MAX); }

const Byte* strchr(const Byte* text, int32_t wanted) {
  return memchr(text, wanted, strlen(text) + 1);
}

const Byte* strrchr(const Byte* text, int32_t wanted) {
  for (size_t i = strlen(text) + 1; i-- > 0;)
    if (text[i] == Byte(wanted)) return text + i;
  return nullptr;
}

const Byte* strstr(const Byte* text, const Byte* wanted) {
  for (size_t length = strlen(wanted); strncmp(text, wanted, length) != 0; text++)
    if (*text == 0) return nullptr;
  return text;
}

}  // extern "C"

}  // namespace ferry::devicert
