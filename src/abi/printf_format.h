// The conversions of a printf format. A GPU thread reads them to pack its arguments, and the host
// to unpack and print them.
#pragma once

#include <stdint.h>

namespace ferry::abi {

enum class PrintfArgument { None, Int, Long, Double, Pointer, String };

struct PrintfConversion {
  const char* begin;  // at the %, or at the format's NUL when no conversion is left
  const char* end;
  bool width_argument;      // %*d
  bool precision_argument;  // %.*s
  int32_t precision;        // when the format gives it; otherwise -1
  PrintfArgument argument;
};

constexpr bool isOneOf(char letter, const char* letters) {
  while (*letters != '\0' && *letters != letter) letters++;
  return *letters != '\0';
}

constexpr PrintfArgument printfArgument(char letter, bool is_long) {
  if (isOneOf(letter, "diouxX")) return is_long ? PrintfArgument::Long : PrintfArgument::Int;
  if (isOneOf(letter, "fFeEgGaA")) return PrintfArgument::Double;
  if (letter == 'c') return PrintfArgument::Int;
  if (letter == 's' && !is_long) return PrintfArgument::String;
  return isOneOf(letter, "pns") ? PrintfArgument::Pointer : PrintfArgument::None;
}

constexpr PrintfConversion nextConversion(const char* text) {
  while (*text != '\0' && *text != '%') text++;
  PrintfConversion conversion = {.begin = text, .end = text, .precision = -1};
  if (*text == '\0') return conversion;
  for (text++; isOneOf(*text, "-+ #'0123456789*"); text++)
    conversion.width_argument |= *text == '*';
  if (*text == '.') {
    conversion.precision_argument = *++text == '*';
    text += conversion.precision_argument;
    for (conversion.precision = 0; *text >= '0' && *text <= '9'; text++)
      if (conversion.precision < 1 << 20)
        conversion.precision = conversion.precision * 10 + (*text - '0');
  }
  bool is_long = false;
  for (; isOneOf(*text, "hljztL"); text++) is_long |= *text != 'h';
  conversion.argument = printfArgument(*text, is_long);
  conversion.end = text + (*text != '\0');
  return conversion;
}

}  // namespace ferry::abi
