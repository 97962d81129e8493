#include "driver/fortran/repairs/device_addresses.h"

#include <algorithm>

#include "abi/offload.h"
#include "driver/fortran/fir/openmp.h"
#include "driver/fortran/fir/types.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// Operand segments of omp.target_data. The items of the last two are its body's arguments.
enum DataSegment : size_t { kDevice, kIf, kMaps, kUseDeviceAddr, kUseDevicePtr };

bool isDescriptor(const std::string& type) {
  return type.starts_with("!fir.box<") || type.starts_with("!fir.class<");
}

Value addressField(const fir::Builder& builder, Value descriptor, Op data_map) {
  return builder
      .create("fir.box_offset", {descriptor}, {data_map.result().type()}, {{"field", "0 : i32"}})
      .result();
}

// The same section of the same data, named by its bare address as an explicit-shape array is.
Value withoutDescriptor(Op directive, Op data_map) {
  fir::Builder builder(directive);
  Value address = builder.load(addressField(builder, data_map.operand(0), data_map));
  fir::Builder::Attributes attributes;
  for (const char* name : {"map_capture_type", "map_type", "partial_map", "var_type"})
    attributes.emplace_back(name, data_map.attribute(name));
  return builder
      .createSegmented("omp.map.info", {{address}, {}, {}, data_map.segment(fir::kMapBounds)},
                       {address.type()}, attributes)
      .result();
}

Value describe(const fir::Builder& builder, Op data_map, Value device_address) {
  Value original = data_map.operand(0);
  Value copy = builder.local(fir::pointee(original.type()));
  builder.create("fir.store", {builder.load(original), copy});
  builder.create("fir.store", {device_address, addressField(builder, copy, data_map)});
  return copy;
}

void turnIfIntoDevice(Op directive) {
  fir::Values condition = directive.segment(kIf), device = directive.segment(kDevice);
  if (condition.empty()) return;
  fir::Builder builder(directive);
  Value usual = device.empty() ? builder.index(abi::kDefaultDevice) : device.front();
  Op chosen = builder.create("arith.select",
                             {condition.front(), builder.convert(usual, "i64"),
                              builder.convert(builder.index(abi::kHostDevice), "i64")},
                             {"i64"});
  directive.setSegment(kIf, {});
  directive.setSegment(kDevice, {chosen.result()});
}

// Takes an item out of the clause, and its argument out of the body.
void removeItem(Op directive, Value item, Value replacement = {}) {
  fir::Values items = directive.segment(kUseDeviceAddr);
  auto found = std::ranges::find(items, item);
  if (found == items.end()) return;
  if (replacement) directive.body().arguments()[found - items.begin()].replaceWith(replacement);
  directive.body().eraseArgument(found - items.begin());
  items.erase(found);
  directive.setSegment(kUseDeviceAddr, items);
}

void replaceDescriptor(Op directive, Op map) {
  Op data_map = map.segment(fir::kMapMembers).front().definition();
  fir::Values items = directive.segment(kUseDeviceAddr);
  Value argument =
      directive.body().arguments()[std::ranges::find(items, map.result()) - items.begin()];
  items.push_back(withoutDescriptor(directive, data_map));
  items.back().definition().setAttribute("name", map.attribute("name"));
  directive.setSegment(kUseDeviceAddr, items);

  fir::Builder builder(directive.body().ops().front());
  Value descriptor = describe(
      builder, data_map, directive.body().insertArgument(items.size() - 1, items.back().type()));
  removeItem(directive, map.result(),
             isDescriptor(argument.type()) ? builder.load(descriptor) : descriptor);
  removeItem(directive, data_map.result());
  for (Op unused : {map, data_map})
    if (unused.result().users().empty()) unused.erase();
}

void replaceDescriptors(Op directive) {
  std::vector<Op> maps;
  for (Value item : directive.segment(kUseDeviceAddr))
    if (Op map = item.definition();
        !map.segment(fir::kMapMembers).empty() && isDescriptor(fir::pointee(map.operand(0).type())))
      maps.push_back(map);
  for (Op map : maps) replaceDescriptor(directive, map);
}

}  // namespace

void repairDeviceAddresses(const fir::Module& host) {
  for (Op directive : host.root().nested("omp.target_data")) {
    if (directive.segment(kUseDeviceAddr).empty() && directive.segment(kUseDevicePtr).empty())
      continue;
    turnIfIntoDevice(directive);
    replaceDescriptors(directive);
  }
}

}  // namespace ferry::driver
