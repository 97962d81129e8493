#pragma once

// Marks what programs call: everything else in the library is hidden.
#define FERRY_EXPORT extern "C" [[gnu::visibility("default")]]
