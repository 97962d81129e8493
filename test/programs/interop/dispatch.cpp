// ARCHS: cpu,sim
// DEVICES: cpu:2 sim:h100:2
// `dispatch` picks the variant, adjusts its arguments and obeys each of its clauses.
#include <string>

#include "../check.h"

namespace {

enum Called { kBase, kVariant, kInParallel };

Called plainVariant(int) { return kVariant; }
Called parallelVariant(int) { return kInParallel; }
#pragma omp declare variant(plainVariant) match(construct = {dispatch})
Called plain(int) { return kBase; }
#pragma omp declare variant(plainVariant) match(construct = {dispatch})
#pragma omp declare variant(parallelVariant) match(construct = {parallel, dispatch})
Called nested(int) { return kBase; }

const void* pointerVariant(const double* p, const double*) { return p; }
#pragma omp declare variant(pointerVariant) match(construct = {dispatch}) \
    adjust_args(need_device_ptr : p)
const void* pointer(const double* p, const double*) { return nullptr; }

int deviceVariant(int, omp_interop_t first, omp_interop_t second) {
  CHECK(first != second);
  CHECK(omp_get_interop_int(first, omp_ipr_device_num, nullptr) == omp_get_default_device());
  return omp_get_default_device();
}
#pragma omp declare variant(deviceVariant) match(construct = {dispatch}) \
    append_args(interop(target), interop(targetsync))
int device(int) { return -1; }

struct Greeter {
  std::string name = "a name that is too long to lie inside the string";
  std::string loud(const std::string& word) const { return word + "! " + name; }
#pragma omp declare variant(loud) match(construct = {dispatch})
  std::string greet(const std::string& word) const { return word + ", " + name; }
};

void picksTheVariantOnlyInsideTheConstruct() {
  Called called = plain(0);
  CHECK(called == kBase);
#pragma omp dispatch
  called = nested(0);
  CHECK(called == kVariant);
#pragma omp target map(from : called)
  {
#pragma omp dispatch
    called = plain(0);
  }
  CHECK(called == kVariant);
}

void obeysNovariantsAndNocontext() {
  for (int flags = 0; flags < 4; flags++) {
    Called called;
#pragma omp parallel num_threads(1)
#pragma omp dispatch novariants(flags & 1) nocontext(flags & 2)
    called = nested(flags);
    CHECK(called == (flags != 0 ? kBase : kInParallel));
  }
}

void turnsHostPointersIntoTheDevicesOwn() {
  double values[4] = {}, *host = values;
  const void* seen;
#pragma omp target data map(to : values) device(1)
  {
#pragma omp dispatch device(1)
    seen = pointer(host + 1, host);
    CHECK(seen == omp_get_mapped_ptr(host + 1, 1) && seen != host + 1);
#pragma omp dispatch device(1) is_device_ptr(host)
    seen = pointer(host, host);
    CHECK(seen == host);
  }
}

template <typename Number>
void appendsInteropObjectsOfItsDevice(Number wanted) {
  int used;
  [&] {
#pragma omp dispatch device(wanted)
    used = device(0);
  }();
  CHECK(used == wanted && omp_get_default_device() == 0);
}

void callsMembersThatReturnObjects(bool quiet) {
  Greeter greeter;
  std::string text;
#pragma omp dispatch novariants(quiet)
  text = greeter.greet("hello");
  CHECK(text == (quiet ? "hello, " : "hello! ") + greeter.name);
}

int valueVariant(const int* p) { return *p; }
#pragma omp declare variant(valueVariant) match(construct = {dispatch})
int value(const int*) { return -1; }

void waitsForItsDependences() {
  int written = 0, seen;
#pragma omp target nowait map(from : written) depend(out : written)
  written = 5;
#pragma omp dispatch depend(in : written) nowait
  seen = value(&written);
#pragma omp taskwait
  CHECK(seen == 5);
}

}  // namespace

int main() {
  picksTheVariantOnlyInsideTheConstruct();
  obeysNovariantsAndNocontext();
  turnsHostPointersIntoTheDevicesOwn();
  appendsInteropObjectsOfItsDevice(short{1});
  callsMembersThatReturnObjects(false);
  callsMembersThatReturnObjects(true);
  waitsForItsDependences();
}
