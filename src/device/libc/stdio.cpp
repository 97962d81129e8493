// printf and its kin. The thread only packs the format and the arguments; the host formats them.
#include "abi/printf_format.h"
#include "device/openmp/messages.h"

namespace ferry::devicert {
namespace {

// Arguments lie in memory one after another, each aligned to its size: as NVIDIA's vprintf takes
// them, and as compiler/passes/gpu/libraries/lower_library_calls.cpp arranges them.
class Arguments {
 public:
  FERRY_INLINE explicit Arguments(const char* start) : start_(start) {}

  template <typename T>
  FERRY_INLINE T take() {
    offset_ = (offset_ + 2 * sizeof(T) - 1) / sizeof(T) * sizeof(T);
    return *reinterpret_cast<const T*>(start_ + offset_ - sizeof(T));
  }

 private:
  const char* start_;
  size_t offset_ = 0;
};

// Without a message it only counts the bytes.
class Packer {
 public:
  FERRY_INLINE explicit Packer(Message* message) : message_(message) {}

  FERRY_INLINE void putWord(uint64_t word) {
    for (uint32_t shift = 0; shift < 64; shift += 8) put(char(word >> shift));
  }

  // With a precision, a string need not end in a NUL.
  FERRY_INLINE void putString(const char* text, int32_t precision = -1) {
    if (!text) text = "(null)";
    for (uint32_t i = 0; i < uint32_t(precision) && text[i] != '\0'; i++) put(text[i]);
    put('\0');
  }

  FERRY_INLINE size_t bytes() const { return bytes_; }

 private:
  FERRY_INLINE void put(char byte) {
    if (message_) message_->put(byte);
    bytes_++;
  }

  Message* message_;
  size_t bytes_ = 0;
};

FERRY_INLINE void packConversion(abi::PrintfConversion conversion, Arguments& arguments,
                                 Packer& packer) {
  if (conversion.width_argument) packer.putWord(arguments.take<int32_t>());
  if (conversion.precision_argument) {
    conversion.precision = arguments.take<int32_t>();
    packer.putWord(conversion.precision);
  }
  if (conversion.argument == abi::PrintfArgument::String)
    packer.putString(arguments.take<const char*>(), max(conversion.precision, -1));
  else if (conversion.argument == abi::PrintfArgument::Int)
    packer.putWord(arguments.take<int32_t>());
  else if (conversion.argument != abi::PrintfArgument::None)
    packer.putWord(arguments.take<uint64_t>());
}

[[gnu::noinline]] size_t pack(Message* message, const void* stream, const char* format,
                              Arguments arguments) {
  Packer packer(message);
  packer.putWord(reinterpret_cast<uintptr_t>(stream));
  packer.putString(format);
  for (abi::PrintfConversion conversion = abi::nextConversion(format); *conversion.begin != '\0';
       conversion = abi::nextConversion(conversion.end))
    packConversion(conversion, arguments, packer);
  return packer.bytes();
}

FERRY_INLINE const void* standardOutput() {
  return reinterpret_cast<const void*>(abi::kStandardOutput);
}

}  // namespace

extern "C" {

const void* stdout = reinterpret_cast<const void*>(abi::kStandardOutput);
const void* stderr = reinterpret_cast<const void*>(abi::kStandardError);

// The text has no length yet, so success is all that the result can tell.
[[gnu::noinline]] int32_t __ferry_print(const void* stream, const char* format,
                                        const void* packed) {
  Arguments arguments(static_cast<const char*>(packed));
  Message message(abi::MessageKind::Printf, pack(nullptr, stream, format, arguments));
  pack(&message, stream, format, arguments);
  message.post();
  return 0;
}

int32_t vprintf(const char* format, const void* packed) {
  return __ferry_print(standardOutput(), format, packed);
}

int32_t puts(const char* text) { return vprintf("%s\n", static_cast<const void*>(&text)); }
int32_t fputs(const char* text, const void* stream) {
  return __ferry_print(stream, "%s", static_cast<const void*>(&text));
}

int32_t fputc(int32_t letter, const void* stream) {
  __ferry_print(stream, "%c", &letter);
  return letter;
}
int32_t putchar(int32_t letter) { return fputc(letter, standardOutput()); }

// The host flushes after each batch of messages.
int32_t fflush(const void* /*stream*/) { return 0; }

}  // extern "C"

}  // namespace ferry::devicert
