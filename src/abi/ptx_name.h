#pragma once

#include <string>
#include <string_view>

namespace ferry::abi {

// A symbol's name in PTX, which allows only ASCII letters, digits, '_' and '$'.
inline std::string ptxName(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string spelt;
  for (unsigned char byte : name) {
    bool letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
    bool digit = byte >= '0' && byte <= '9';
    if (letter || byte == '_' || (digit && !spelt.empty()))
      spelt += static_cast<char>(byte);
    else
      spelt += {'$', kDigits[byte / 16], kDigits[byte % 16]};
  }
  return spelt;
}

}  // namespace ferry::abi
