#include "driver/fortran/fir/openmp.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "driver/fortran/fir/types.h"
#include "support/text.h"

namespace ferry::driver::fir {
namespace {

constexpr std::array kSegmentsWithArguments = {kTargetHasDeviceAddr, kTargetHostEval,
                                               kTargetInReduction, kTargetMaps, kTargetPrivates};

size_t firstArgument(Op target, TargetSegment segment) {
  size_t position = 0;
  for (TargetSegment earlier : kSegmentsWithArguments)
    if (earlier < segment) position += target.segment(earlier).size();
  return position;
}

// The attribute reads #omp<clause_map_flags to|from>.
std::vector<std::string> mapFlags(Op map) {
  std::string text = map.attribute("map_type");
  size_t start = text.find(' ');
  std::vector<std::string> flags =
      split(normalised(text.substr(start, text.size() - start - 1)), '|');
  std::erase(flags, "none");
  return flags;
}

void setMapFlags(Op map, std::vector<std::string> flags) {
  if (flags.empty()) flags.emplace_back("none");
  map.setAttribute("map_type", fmt::format("#omp<clause_map_flags {}>", fmt::join(flags, "|")));
}

}  // namespace

Values targetArguments(Op target, TargetSegment segment) {
  Values all = target.body().arguments();
  auto first = all.begin() + firstArgument(target, segment);
  return {first, first + target.segment(segment).size()};
}

Value addTargetOperand(Op target, TargetSegment segment, Value operand) {
  Values operands = target.segment(segment);
  size_t position = firstArgument(target, segment) + operands.size();
  operands.push_back(operand);
  target.setSegment(segment, operands);
  return target.body().insertArgument(position, operand.type());
}

Op passByValue(Op target, Value variable) {
  Op map = Builder(target).createSegmented(
      "omp.map.info", {{variable}, {}, {}, {}}, {variable.type()},
      {{"var_type", pointee(variable.type())},
       {"map_type", "#omp<clause_map_flags implicit>"},
       {"map_capture_type", "#omp<variable_capture_kind(ByCopy)>"}});
  addTargetOperand(target, kTargetMaps, map.result());
  return map;
}

Value targetOperandOf(Value argument) {
  Op target = argument.block().parent();
  if (argument.definition() || !target.is("omp.target")) return {};
  for (TargetSegment segment : kSegmentsWithArguments) {
    Values arguments = targetArguments(target, segment);
    if (auto found = std::ranges::find(arguments, argument); found != arguments.end())
      return target.segment(segment)[found - arguments.begin()];
  }
  return {};
}

bool hasMapFlag(Op map, std::string_view flag) {
  std::vector<std::string> flags = mapFlags(map);
  return std::ranges::find(flags, flag) != flags.end();
}

void addMapFlag(Op map, std::string_view flag) {
  std::vector<std::string> flags = mapFlags(map);
  flags.emplace_back(flag);
  setMapFlags(map, std::move(flags));
}

void removeMapFlag(Op map, std::string_view flag) {
  std::vector<std::string> flags = mapFlags(map);
  std::erase(flags, flag);
  setMapFlags(map, std::move(flags));
}

bool isMappedByCopy(Op map) {
  return map.attribute("map_capture_type").find("ByCopy") != std::string::npos;
}

void mapByReference(Op map) {
  map.setAttribute("map_capture_type", "#omp<variable_capture_kind(ByRef)>");
}

bool isMappingDirective(Op op) {
  return op.is("omp.target") || op.is("omp.target_data") || op.is("omp.target_enter_data") ||
         op.is("omp.target_exit_data") || op.is("omp.target_update");
}

std::vector<Op> mapsOf(Op directive) {
  std::vector<Op> maps;
  for (Value operand : directive.operands())
    if (Op map = operand.definition(); map.is("omp.map.info")) maps.push_back(map);
  return maps;
}

// "[@a, @b]".
std::vector<std::string> privatizersOf(Op construct) {
  std::string list = construct.attribute("private_syms");
  std::erase_if(list, [](char c) { return c == '[' || c == ']' || c == ' '; });
  return split(list, ',');
}

bool isFirstprivate(Op privatizer) {
  return privatizer.attribute("data_sharing_type").find("firstprivate") != std::string::npos;
}

bool reducesByMinOrMax(Op construct, size_t index) {
  std::string name = split(construct.attribute("reduction_syms"), ',')[index];
  return name.find("@min_") != std::string::npos || name.find("@max_") != std::string::npos;
}

Value descriptorPutIn(Op variable) {
  if (variable.is("fir.alloca") && isDescriptorReference(variable.result().type()))
    for (Op user : variable.result().users())
      if (user.is("fir.store")) return user.operand(0);
  return {};
}

Op declarationOf(Value address) {
  static constexpr std::array kAddressing = {"hlfir.designate",  "fir.load",  "fir.convert",
                                             "fir.rebox",        "fir.embox", "fir.box_addr",
                                             "fir.coordinate_of"};
  Op op = address.definition();
  if (op.is("hlfir.declare")) return op;
  if (Value descriptor = descriptorPutIn(op)) return declarationOf(descriptor);
  bool addressing = std::ranges::any_of(kAddressing, [&](const char* name) { return op.is(name); });
  return addressing ? declarationOf(op.operand(0)) : Op();
}

std::string sourceName(std::string_view unique_name) {
  if (!unique_name.starts_with("_Q")) return std::string(unique_name);
  return std::string(unique_name.substr(unique_name.find_last_of("EC") + 1));
}

}  // namespace ferry::driver::fir
