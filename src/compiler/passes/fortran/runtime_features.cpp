#include "compiler/passes/fortran/runtime_features.h"

#include <cctype>

namespace ferry::passes {
namespace {

struct Feature {
  std::string_view part;  // of a routine's name
  std::string_view words;
};

// The first match wins.
constexpr Feature kFeatures[] = {
    {"Input", "READ"},
    {"ioBeginInternal", "WRITE to a character variable"},
    {"ioBeginUnformatted", "unformatted WRITE"},
    {"Namelist", "namelist output"},
    {"ioBeginOpen", "OPEN"},
    {"ioBeginClose", "CLOSE"},
    {"ioBeginInquire", "INQUIRE"},
    {"ioBegin", "positioning a file"},
    {"ioOutput", "output of this kind of number"},
    {"ioSet", "a specifier other than UNIT=, FMT=, ADVANCE= and IOSTAT="},
    {"Pause", "PAUSE"},
    {"Polymorphic", "allocating or assigning a polymorphic variable"},
    {"InitDerived", "allocating a polymorphic variable"},
    {"InitIntrinsic", "allocating a polymorphic variable"},
    {"Ragged", "a FORALL or WHERE that needs a temporary of unknown size"},
    {"PointerAssociate", "this form of pointer assignment"},
    {"RandomNumber", "RANDOM_NUMBER"},
    {"Random", "RANDOM_SEED or RANDOM_INIT"},
    {"SystemClock", "SYSTEM_CLOCK"},
    {"CpuTime", "CPU_TIME"},
    {"DateAndTime", "DATE_AND_TIME"},
    {"GetEnv", "GET_ENVIRONMENT_VARIABLE"},
    {"ArgumentCount", "COMMAND_ARGUMENT_COUNT"},
};

// "DOT_PRODUCT" for "DotProductReal16".
std::string intrinsicName(std::string_view routine) {
  for (std::string_view type : {"Integer", "Unsigned", "Real", "Complex", "Logical", "Dim"})
    if (size_t at = routine.find(type); at != 0 && !routine.starts_with("Selected"))
      routine = routine.substr(0, at);
  routine = routine.substr(0, routine.find_last_not_of("0123456789_") + 1);
  std::string name;
  for (size_t i = 0; i < routine.size(); i++) {
    if (i > 0 && std::isupper(routine[i]) && std::islower(routine[i - 1])) name += '_';
    name += static_cast<char>(std::toupper(routine[i]));
  }
  return name;
}

}  // namespace

std::string featureOf(std::string_view routine) {
  for (const Feature& feature : kFeatures)
    if (routine.find(feature.part) != std::string_view::npos) return std::string(feature.words);
  return "this form of " + intrinsicName(routine);
}

}  // namespace ferry::passes
