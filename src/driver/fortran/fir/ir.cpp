#include "driver/fortran/fir/ir.h"

#include <fmt/format.h>
#include <mlir-c/BuiltinAttributes.h>

#include <numeric>

#include "driver/fortran/fir/types.h"
#include "support/files.h"
#include "support/text.h"

namespace ferry::driver::fir {
namespace {

constexpr std::string_view kSegments = "operandSegmentSizes";
// MLIR cannot remove a property of an operation that it does not know, so this value stands for
// none until the module is written.
constexpr std::string_view kRemoved = "#ferry.removed";

MlirStringRef stringRef(std::string_view text) { return {text.data(), text.size()}; }
std::string_view view(MlirStringRef text) { return {text.data, text.length}; }

void append(MlirStringRef piece, void* text) { *static_cast<std::string*>(text) += view(piece); }

MlirType parseType(MlirContext context, const std::string& text) {
  MlirType type = mlirTypeParseGet(context, stringRef(text));
  if (!type.ptr) internalError("bad FIR type " + text);
  return type;
}

MlirAttribute parseAttribute(MlirContext context, const std::string& text) {
  MlirAttribute attribute = mlirAttributeParseGet(context, stringRef(text));
  if (!attribute.ptr) internalError("bad FIR attribute " + text);
  return attribute;
}

template <typename Number>
std::string segmentSizes(const std::vector<Number>& sizes) {
  return fmt::format("array<i32: {}>", fmt::join(sizes, ", "));
}

std::vector<MlirValue> handles(const Values& values) {
  std::vector<MlirValue> result;
  result.reserve(values.size());
  for (Value value : values) result.push_back(value.handle());
  return result;
}

// The file and line inside a location that is named, or that lists the lines which include it.
MlirLocation plain(MlirLocation location) {
  if (mlirLocationIsAName(location)) return plain(mlirLocationNameGetChildLoc(location));
  if (!mlirLocationIsAFused(location)) return location;
  std::vector<MlirLocation> parts(mlirLocationFusedGetNumLocations(location));
  mlirLocationFusedGetLocations(location, parts.data());
  return parts.empty() ? location : plain(parts.front());
}

// Drops each `name = #ferry.removed`, and a comma beside it.
std::string withoutRemoved(std::string_view text) {
  const std::string mark = fmt::format(" = {}", kRemoved);
  std::string result;
  for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark)) {
    result += text.substr(0, at);
    result.erase(result.find_last_of("{ ") + 1);
    text.remove_prefix(at + mark.size());
    if (text.starts_with(", "))
      text.remove_prefix(2);
    else if (result.ends_with(", "))
      result.resize(result.size() - 2);
  }
  return result.append(text);
}

}  // namespace

std::string Value::type() const {
  std::string text;
  mlirTypePrint(mlirValueGetType(handle_), append, &text);
  return text;
}

Op Value::definition() const {
  return mlirValueIsAOpResult(handle_) ? Op(mlirOpResultGetOwner(handle_)) : Op();
}

Block Value::block() const {
  Op op = definition();
  return op ? mlirOperationGetBlock(op.handle()) : mlirBlockArgumentGetOwner(handle_);
}

std::vector<Op> Value::users() const {
  std::vector<Op> users;
  for (MlirOpOperand use = mlirValueGetFirstUse(handle_); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use))
    users.emplace_back(mlirOpOperandGetOwner(use));
  return users;
}

void Value::replaceWith(Value other) const {
  mlirValueReplaceAllUsesOfWith(handle_, other.handle_);
}

Op Block::parent() const { return mlirBlockGetParentOperation(handle_); }

std::vector<Op> Block::ops() const {
  std::vector<Op> ops;
  for (MlirOperation op = mlirBlockGetFirstOperation(handle_); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    ops.emplace_back(op);
  return ops;
}

Values Block::arguments() const {
  Values arguments;
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(handle_); i++)
    arguments.emplace_back(mlirBlockGetArgument(handle_, i));
  return arguments;
}

Value Block::insertArgument(size_t position, const std::string& type) const {
  MlirOperation owner = parent().handle();
  return mlirBlockInsertArgument(handle_, position, parseType(mlirOperationGetContext(owner), type),
                                 mlirOperationGetLocation(owner));
}

Value Block::addArgument(const std::string& type) const {
  return insertArgument(mlirBlockGetNumArguments(handle_), type);
}

void Block::eraseArgument(size_t position) const { mlirBlockEraseArgument(handle_, position); }

std::string_view Op::name() const { return view(mlirIdentifierStr(mlirOperationGetName(handle_))); }

Op Op::parent() const { return mlirOperationGetParentOperation(handle_); }

Op Op::next() const { return mlirOperationGetNextInBlock(handle_); }

Op Op::enclosing(std::string_view name) const {
  Op outer = parent();
  while (outer && !outer.is(name)) outer = outer.parent();
  return outer;
}

bool Op::contains(Op other) const {
  while (other && other != *this) other = other.parent();
  return static_cast<bool>(other);
}

bool Op::isBefore(Op other) const { return mlirOperationIsBeforeInBlock(handle_, other.handle_); }

Block Op::body(size_t region) const {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(handle_, region));
}

std::vector<Op> Op::nested(std::string_view name) const {
  std::vector<Op> found;
  auto collect = [](MlirOperation op, void* list) {
    static_cast<std::vector<Op>*>(list)->emplace_back(op);
    return MlirWalkResultAdvance;
  };
  mlirOperationWalk(handle_, collect, &found, MlirWalkPreOrder);
  std::erase_if(found, [&](Op op) { return op == *this || (!name.empty() && !op.is(name)); });
  return found;
}

Values Op::operands() const {
  Values values;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(handle_); i++) values.push_back(operand(i));
  return values;
}

Value Op::operand(size_t index) const { return mlirOperationGetOperand(handle_, index); }

void Op::setOperand(size_t index, Value value) const {
  mlirOperationSetOperand(handle_, index, value.handle());
}

void Op::setOperands(const Values& values) const {
  mlirOperationSetOperands(handle_, values.size(), handles(values).data());
}

Values Op::segment(size_t index) const {
  std::vector<int64_t> sizes = arrayAttribute(kSegments);
  Values all = operands();
  auto first = all.begin() + std::reduce(sizes.begin(), sizes.begin() + index);
  return {first, first + sizes.at(index)};
}

void Op::setSegment(size_t index, const Values& values) const {
  std::vector<int64_t> sizes = arrayAttribute(kSegments);
  Values all = operands();
  auto first = all.begin() + std::reduce(sizes.begin(), sizes.begin() + index);
  all.insert(all.erase(first, first + sizes.at(index)), values.begin(), values.end());
  sizes[index] = values.size();
  setOperands(all);
  setAttribute(kSegments, segmentSizes(sizes));
}

Values Op::results() const {
  Values values;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(handle_); i++) values.push_back(result(i));
  return values;
}

Value Op::result(size_t index) const { return mlirOperationGetResult(handle_, index); }

std::string Op::attribute(std::string_view name) const {
  std::string text;
  if (MlirAttribute found = mlirOperationGetAttributeByName(handle_, stringRef(name)); found.ptr)
    mlirAttributePrint(found, append, &text);
  return text == kRemoved ? "" : text;
}

std::string Op::stringAttribute(std::string_view name) const {
  MlirAttribute found = mlirOperationGetAttributeByName(handle_, stringRef(name));
  return std::string(found.ptr ? view(mlirStringAttrGetValue(found)) : "");
}

std::vector<int64_t> Op::arrayAttribute(std::string_view name) const {
  std::vector<int64_t> numbers;
  std::string text = normalised(attribute(name));
  size_t colon = text.find(':');
  if (colon == std::string::npos) return numbers;
  for (const std::string& number : split(text.substr(colon + 1, text.size() - colon - 2), ','))
    numbers.push_back(parseInteger(number).value_or(number == "true"));
  return numbers;
}

void Op::setAttribute(std::string_view name, const std::string& text) const {
  mlirOperationSetAttributeByName(handle_, stringRef(name),
                                  parseAttribute(mlirOperationGetContext(handle_), text));
}

void Op::setStringAttribute(std::string_view name, std::string_view value) const {
  mlirOperationSetAttributeByName(
      handle_, stringRef(name),
      mlirStringAttrGet(mlirOperationGetContext(handle_), stringRef(value)));
}

void Op::eraseListElement(std::string_view name, size_t index) const {
  std::string text = attribute(name);
  if (text.empty()) return;
  size_t start = text.find_first_of("[:") + 1;
  std::vector<std::string> elements = split(text.substr(start, text.size() - start - 1), ',');
  elements.erase(elements.begin() + index);
  if (elements.empty()) return removeAttribute(name);
  setAttribute(name,
               fmt::format("{}{}{}", text.substr(0, start), fmt::join(elements, ","), text.back()));
}

void Op::removeAttribute(std::string_view name) const {
  if (mlirOperationHasInherentAttributeByName(handle_, stringRef(name)))
    setAttribute(name, std::string(kRemoved));
  else
    mlirOperationRemoveDiscardableAttributeByName(handle_, stringRef(name));
}

SourceLocation Op::location() const {
  MlirLocation place = plain(mlirOperationGetLocation(handle_));
  if (!mlirLocationIsAFileLineColRange(place)) return {};
  return {std::string(view(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(place)))),
          static_cast<uint32_t>(mlirLocationFileLineColRangeGetStartLine(place)),
          static_cast<uint32_t>(mlirLocationFileLineColRangeGetStartColumn(place))};
}

void Op::setLocation(const SourceLocation& where, std::string_view name) const {
  MlirContext context = mlirOperationGetContext(handle_);
  MlirLocation place =
      mlirLocationFileLineColGet(context, stringRef(where.file), where.line, where.column);
  if (!name.empty()) place = mlirLocationNameGet(context, stringRef(name), place);
  mlirOperationSetLocation(handle_, place);
}

void Op::moveBefore(Op other) const { mlirOperationMoveBefore(handle_, other.handle_); }

void Op::erase() const { mlirOperationDestroy(handle_); }

Builder::Builder(Op before)
    : block_(mlirOperationGetBlock(before.handle())),
      before_(before),
      location_(mlirOperationGetLocation(before.handle())) {}

Builder::Builder(Block block, Op located_at)
    : block_(block), location_(mlirOperationGetLocation(located_at.handle())) {}

void Builder::insert(Op op) const {
  mlirBlockInsertOwnedOperationBefore(block_.handle(), before_.handle(), op.handle());
}

Op Builder::create(std::string_view name, const Values& operands,
                   const std::vector<std::string>& result_types, const Attributes& attributes,
                   size_t regions) const {
  MlirContext context = mlirLocationGetContext(location_);
  MlirOperationState state = mlirOperationStateGet(stringRef(name), location_);
  mlirOperationStateAddOperands(&state, operands.size(), handles(operands).data());
  for (const std::string& text : result_types) {
    MlirType type = parseType(context, text);
    mlirOperationStateAddResults(&state, 1, &type);
  }
  for (size_t i = 0; i < regions; i++) {
    MlirRegion region = mlirRegionCreate();
    mlirRegionAppendOwnedBlock(region, mlirBlockCreate(0, nullptr, nullptr));
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  Op op = mlirOperationCreate(&state);
  for (const auto& [key, text] : attributes) op.setAttribute(key, text);
  insert(op);
  return op;
}

Op Builder::createSegmented(std::string_view name, const std::vector<Values>& segments,
                            const std::vector<std::string>& result_types, Attributes attributes,
                            size_t regions) const {
  Values operands;
  std::vector<size_t> sizes;
  for (const Values& segment : segments) {
    operands.insert(operands.end(), segment.begin(), segment.end());
    sizes.push_back(segment.size());
  }
  attributes.emplace_back(kSegments, segmentSizes(sizes));
  return create(name, operands, result_types, attributes, regions);
}

Op Builder::clone(Op original, ValueMap& map) const {
  Op copy = mlirOperationClone(original.handle());
  insert(copy);
  std::vector<Op> users = copy.nested();
  users.push_back(copy);
  for (Op user : users) {
    Values operands = user.operands();
    for (size_t i = 0; i < operands.size(); i++)
      if (auto found = map.find(operands[i]); found != map.end()) user.setOperand(i, found->second);
  }
  Values results = original.results();
  for (size_t i = 0; i < results.size(); i++) map[results[i]] = copy.result(i);
  return copy;
}

Value Builder::index(int64_t number) const { return integer(number, "index"); }

Value Builder::integer(int64_t number, const std::string& type) const {
  return create("arith.constant", {}, {type}, {{"value", fmt::format("{} : {}", number, type)}})
      .result();
}

Value Builder::local(const std::string& type) const {
  return createSegmented("fir.alloca", {{}, {}}, {referenceTo(type)}, {{"in_type", type}}).result();
}

Value Builder::convert(Value value, const std::string& type) const {
  return value.type() == type ? value : create("fir.convert", {value}, {type}).result();
}

Op Builder::call(const Module& module, const std::string& name, const Values& arguments,
                 const std::vector<std::string>& result_types) const {
  std::vector<std::string> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), &Value::type);
  if (!module.symbol(name))
    module.add(fmt::format(R"("func.func"() ({{}}) {{function_type = ({}) -> ({}), )"
                           R"(sym_name = "{}", sym_visibility = "private"}} : () -> ())",
                           fmt::join(types, ", "), fmt::join(result_types, ", "), name));
  return create("fir.call", arguments, result_types, {{"callee", "@" + name}});
}

Value Builder::load(Value reference) const {
  return create("fir.load", {reference}, {pointee(reference.type())}).result();
}

Module::Module(const std::filesystem::path& file)
    : context_(mlirContextCreateWithThreading(false)) {
  mlirContextSetAllowUnregisteredDialects(context_, true);
  std::string text = readFile(file);
  MlirModule module = mlirModuleCreateParse(context_, stringRef(text));
  if (!module.ptr) {
    mlirContextDestroy(context_);
    internalError("cannot read the IR that Flang wrote");
  }
  root_ = mlirModuleGetOperation(module);
}

Module::~Module() {
  root_.erase();
  mlirContextDestroy(context_);
}

Op Module::symbol(std::string_view name) const {
  if (name.starts_with('@')) name.remove_prefix(1);
  if (name.starts_with('"')) name = name.substr(1, name.size() - 2);
  for (Op op : root_.body().ops())
    if (op.stringAttribute("sym_name") == name) return op;
  return {};
}

void Module::add(const std::string& operation) const {
  MlirOperation op = mlirOperationCreateParse(context_, stringRef(operation), stringRef(""));
  if (!op.ptr) internalError("bad FIR operation " + operation);
  mlirBlockInsertOwnedOperation(root_.body().handle(), 0, op);
}

void Module::write(const std::filesystem::path& file) const {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsEnableDebugInfo(flags, /*enable=*/true, /*prettyForm=*/false);
  std::string text;
  mlirOperationPrintWithFlags(root_.handle(), flags, append, &text);
  mlirOpPrintingFlagsDestroy(flags);
  writeFile(file, withoutRemoved(text));
}

}  // namespace ferry::driver::fir
