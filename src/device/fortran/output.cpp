// PRINT, WRITE and FLUSH. The items travel to the host as they are, and are formatted there.
#include "device/fortran/assign.h"
#include "device/fortran/derived.h"
#include "device/fortran/statement.h"

inline void* operator new(size_t /*bytes*/, void* address) noexcept { return address; }

namespace ferry::fortranrt {
namespace {

// Flang's calls pass it from the first to the last, which frees it.
[[gnu::noinline]] Statement* begin(Action action, int unit, Text format, Place place) {
  auto* statement = new (allocateBytes(sizeof(Statement), place)) Statement(place);
  statement->add(action, unit, format);
  return statement;
}

[[gnu::noinline]] bool outputScalar(Statement* statement, Type type, const void* value,
                                    uint64_t bytes) {
  statement->addItems({const_cast<char*>(static_cast<const char*>(value)), bytes,
                       Descriptor::kVersion, 0, type, Attribute::Other, 0});
  return true;
}

template <typename T>
bool outputValue(Statement* statement, Type type, const T& value) {
  return outputScalar(statement, type, &value, sizeof value);
}

void outputComponents(Statement* statement, const Descriptor& items) {
  if (!items.derived()) return statement->addItems(items);
  for (int64_t i = 0, count = items.size(); i < count; i++) {
    for (const Component& component : items.derived()->components) {
      if (component.genre != Component::Genre::Data)
        fault(statement->place(), "a kernel cannot print a pointer or allocatable component");
      LocalDescriptor view(Type::Derived, 0, 0);
      describeComponent(component, items.at(i), view);
      outputComponents(statement, view);
    }
  }
}

}  // namespace

extern "C" {

Statement* _FortranAioBeginExternalListOutput(int unit, const char* file, int line) {
  return begin(Action::BeginList, unit, {}, {file, line});
}

Statement* _FortranAioBeginExternalFormattedOutput(const char* format, size_t length,
                                                   const Descriptor* format_array, int unit,
                                                   const char* file, int line) {
  if (format_array) fault({file, line}, "in a kernel, a format must be a scalar");
  return begin(Action::BeginFormatted, unit, {format, length}, {file, line});
}

Statement* _FortranAioBeginFlush(int unit, const char* file, int line) {
  return begin(Action::BeginFlush, unit, {}, {file, line});
}

void _FortranAioEnableHandlers(Statement* statement, bool has_status, bool has_error_label,
                               bool /*has_end*/, bool /*has_end_of_record*/, bool /*has_message*/) {
  if (has_status || has_error_label) statement->handleErrors();
}

// Flang asks for this before it ends the statement.
void _FortranAioGetIoMsg(Statement* statement, char* message, size_t length) {
  Text text = textOf("the host could not carry out this output statement");
  if (statement->finish() != 0) copyPadded(message, length, text.letters, text.length);
}

bool _FortranAioSetAdvance(Statement* statement, const char* answer, size_t length) {
  statement->add(Action::Advance, 0, {answer, length});
  return true;
}

bool _FortranAioOutputInteger8(Statement* s, int8_t n) { return outputValue(s, Type::Integer1, n); }
bool _FortranAioOutputInteger16(Statement* s, int16_t n) {
  return outputValue(s, Type::Integer2, n);
}
bool _FortranAioOutputInteger32(Statement* s, int32_t n) {
  return outputValue(s, Type::Integer4, n);
}
bool _FortranAioOutputInteger64(Statement* s, int64_t n) {
  return outputValue(s, Type::Integer8, n);
}
bool _FortranAioOutputReal32(Statement* s, float x) { return outputValue(s, Type::Real4, x); }
bool _FortranAioOutputReal64(Statement* s, double x) { return outputValue(s, Type::Real8, x); }
bool _FortranAioOutputLogical(Statement* s, bool x) { return outputValue(s, Type::Logical1, x); }

bool _FortranAioOutputComplex32(Statement* statement, float re, float im) {
  const float parts[] = {re, im};
  return outputValue(statement, Type::Complex4, parts);
}

bool _FortranAioOutputComplex64(Statement* statement, double re, double im) {
  const double parts[] = {re, im};
  return outputValue(statement, Type::Complex8, parts);
}

bool _FortranAioOutputAscii(Statement* statement, const char* text, size_t length) {
  return outputScalar(statement, Type::Character, text, length);
}

bool _FortranAioOutputDescriptor(Statement* statement, const Descriptor& items) {
  statement->addItems(items);
  return true;
}

bool _FortranAioOutputDerivedType(Statement* statement, const Descriptor& items,
                                  const void* /*defined_output*/) {
  outputComponents(statement, items);
  return true;
}

int _FortranAioEndIoStatement(Statement* statement) {
  int status = statement->finish();
  free(statement);
  return status;
}

}  // extern "C"

}  // namespace ferry::fortranrt
