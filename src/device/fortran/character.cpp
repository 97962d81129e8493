// Intrinsics on characters of the default kind.
#include "device/fortran/character.h"

#include "device/fortran/assign.h"
#include "device/fortran/result.h"

namespace ferry::fortranrt {
namespace {

uint64_t trimmedLength(Text text) {
  while (text.length > 0 && text[text.length - 1] == ' ') text.length--;
  return text.length;
}

bool contains(Text set, unsigned char letter) {
  for (uint64_t i = 0; i < set.length; i++)
    if (set[i] == letter) return true;
  return false;
}

// The first or the last of `count` positions that passes, counted from 1; 0 if none does.
template <typename Test>
uint64_t positionOf(uint64_t count, bool back, Test passes) {
  for (uint64_t step = 0; step < count; step++) {
    uint64_t i = back ? count - 1 - step : step;
    if (passes(i)) return i + 1;
  }
  return 0;
}

void requireDefaultKind(const Descriptor& text, Place place) {
  if (text.type != Type::Character)
    fault(place, "in a kernel, this intrinsic needs characters of the default kind");
}

}  // namespace

extern "C" {

int _FortranACharacterCompareScalar1(const char* a, const char* b, size_t a_length,
                                     size_t b_length) {
  return compareText({a, a_length}, {b, b_length});
}

size_t _FortranAIndex1(const char* text, size_t length, const char* part, size_t part_length,
                       bool back) {
  if (part_length > length) return 0;
  return positionOf(length - part_length + 1, back, [&](uint64_t i) {
    return compareText({text + i, part_length}, {part, part_length}) == 0;
  });
}

size_t _FortranAScan1(const char* text, size_t length, const char* set, size_t members, bool back) {
  return positionOf(length, back, [&](uint64_t i) { return contains({set, members}, text[i]); });
}

size_t _FortranAVerify1(const char* text, size_t length, const char* set, size_t members,
                        bool back) {
  return positionOf(length, back, [&](uint64_t i) { return !contains({set, members}, text[i]); });
}

void _FortranATrim(Descriptor& result, const Descriptor& string, const char* file, int line) {
  requireDefaultKind(string, {file, line});
  result.element_bytes = trimmedLength(textOf(string));
  allocateLike(result, string, {file, line});
  copyBytes(result.base, string.base, result.element_bytes);
}

void _FortranARepeat(Descriptor& result, const Descriptor& string, int64_t copies, const char* file,
                     int line) {
  if (copies < 0) fault({file, line}, "REPEAT has a negative number of copies");
  result.element_bytes = copies * string.element_bytes;
  allocateLike(result, string, {file, line});
  for (int64_t i = 0; i < copies; i++)
    copyBytes(result.base + i * string.element_bytes, string.base, string.element_bytes);
}

void _FortranAAdjustl(Descriptor& result, const Descriptor& strings, const char* file, int line) {
  requireDefaultKind(strings, {file, line});
  result.element_bytes = strings.element_bytes;
  allocateLike(result, strings, {file, line});
  for (int64_t i = 0, count = strings.size(); i < count; i++) {
    Text text = textOf(strings, i);
    uint64_t blanks = 0;
    while (blanks < text.length && text[blanks] == ' ') blanks++;
    copyPadded(result.at(i), text.length, text.letters + blanks, text.length - blanks);
  }
}

void _FortranAAdjustr(Descriptor& result, const Descriptor& strings, const char* file, int line) {
  requireDefaultKind(strings, {file, line});
  result.element_bytes = strings.element_bytes;
  allocateLike(result, strings, {file, line});
  for (int64_t i = 0, count = strings.size(); i < count; i++) {
    Text text = textOf(strings, i);
    uint64_t blanks = text.length - trimmedLength(text);
    copyPadded(result.at(i), blanks, text.letters, 0);
    copyBytes(result.at(i) + blanks, text.letters, text.length - blanks);
  }
}

}  // extern "C"

}  // namespace ferry::fortranrt
