// The one file that names the listeners to the event stream.
#include "runtime/listeners.h"

namespace ferry::runtime {

void installListeners() {}

}  // namespace ferry::runtime
