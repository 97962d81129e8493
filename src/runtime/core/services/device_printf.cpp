#include "runtime/core/services/device_printf.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "abi/device_services.h"
#include "abi/printf_format.h"

namespace ferry::runtime::services {
namespace {

// Past the end of the message it gives zeros and empty strings.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  uint64_t word() {
    uint64_t value = 0;
    size_t bytes = std::min(sizeof value, rest_.size());
    std::memcpy(&value, rest_.data(), bytes);
    rest_.remove_prefix(bytes);
    return value;
  }

  std::string string() {
    std::string text(rest_.substr(0, rest_.find('\0')));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    return text;
  }

 private:
  std::string_view rest_;
};

// A region that captured one of the host's streams may have found it unmapped, and so null.
std::FILE* streamFor(uint64_t word) {
  if (word == abi::kStandardOutput) return stdout;
  if (word == abi::kStandardError || word == 0) return stderr;
  return reinterpret_cast<std::FILE*>(word);
}

template <typename T>
std::string printed(const std::string& format, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

// With numbers in the place of its stars, and no L: the device has no long double.
std::string plainConversion(const abi::PrintfConversion& conversion, Fields& fields) {
  std::string text(conversion.begin, conversion.end);
  if (conversion.width_argument)
    text.replace(text.find('*'), 1, std::to_string(static_cast<int32_t>(fields.word())));
  if (conversion.precision_argument) {
    auto precision = static_cast<int32_t>(fields.word());
    text.replace(text.find(".*"), 2, precision < 0 ? "" : "." + std::to_string(precision));
  }
  std::erase(text, '*');
  if (conversion.argument == abi::PrintfArgument::Double) std::erase(text, 'L');
  return text;
}

std::string convert(const abi::PrintfConversion& conversion, Fields& fields) {
  std::string format = plainConversion(conversion, fields);
  switch (conversion.argument) {
    case abi::PrintfArgument::Int: return printed(format, static_cast<int32_t>(fields.word()));
    case abi::PrintfArgument::Long: return printed(format, fields.word());
    case abi::PrintfArgument::Double: return printed(format, std::bit_cast<double>(fields.word()));
    case abi::PrintfArgument::String: return printed(format, fields.string().c_str());
    case abi::PrintfArgument::Pointer: {
      // %n and %ls would follow a device's pointer on the host.
      auto* pointer = reinterpret_cast<void*>(fields.word());
      return format.ends_with('p') ? printed(format, pointer) : format;
    }
    case abi::PrintfArgument::None: break;
  }
  return format == "%%" ? "%" : format;
}

}  // namespace

DevicePrint formatDevicePrint(std::string_view message) {
  Fields fields(message);
  DevicePrint print = {.stream = streamFor(fields.word())};
  std::string format = fields.string();
  for (const char* rest = format.c_str(); *rest != '\0';) {
    abi::PrintfConversion conversion = abi::nextConversion(rest);
    print.text.append(rest, conversion.begin);
    print.text += convert(conversion, fields);
    rest = conversion.end;
  }
  return print;
}

}  // namespace ferry::runtime::services
