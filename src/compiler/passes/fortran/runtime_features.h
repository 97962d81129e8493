#pragma once

#include <string>
#include <string_view>

namespace ferry::passes {

// What the user wrote that makes Flang call a routine: "READ" for "ioBeginExternalListInput".
std::string featureOf(std::string_view routine);

}  // namespace ferry::passes
