#pragma once

namespace ferry::flang {

// A source is lowered once for the host and once for all devices.
enum class Side { Host, Device };

}  // namespace ferry::flang
