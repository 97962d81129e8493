#include "driver/fortran/fir/elements.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "driver/fortran/fir/types.h"

namespace ferry::driver::fir {
namespace {

// A descriptor of the variable with lower bounds of 1.
Value describe(const Builder& builder, Value variable) {
  if (isDescriptorReference(variable.type())) variable = builder.load(variable);
  std::string type = "!fir.box<" + valueType(variable.type()) + ">";
  return builder.createSegmented("fir.rebox", {{variable}, {}, {}}, {type}).result();
}

// HLFIR passes an array by its address alone only if its extents are constants and it starts at 1.
bool hasDescriptor(Value variable) {
  return variable.type().find("!fir.box<") <= sizeof "!fir.ref";
}

Value arithmetic(const Builder& builder, const std::string& name, Value a, Value b) {
  if (a.type().starts_with('i')) return builder.create(name + "i", {a, b}, {a.type()}).result();
  return builder.create(name + "f", {a, b}, {a.type()}, {{"fastmath", "#arith.fastmath<contract>"}})
      .result();
}

void expandApply(Op apply) {
  Builder builder(apply);
  apply.result().replaceWith(elementOf(builder, apply.operand(0), apply.segment(1)));
  apply.erase();
}

Value elementOfElemental(const Builder& builder, Op elemental, const Values& indices) {
  ValueMap map;
  Values arguments = elemental.body().arguments();
  for (size_t i = 0; i < arguments.size(); i++)
    map[arguments[i]] = builder.convert(indices[i], "index");
  // The copy of the yield holds the result while the elements that it needs are expanded.
  std::vector<Op> copies;
  for (Op op : elemental.body().ops()) copies.push_back(builder.clone(op, map));
  for (Op copy : copies) {
    for (Op inner : copy.nested("hlfir.apply"))
      if (!copy.contains(inner.operand(0).definition())) expandApply(inner);
    if (!copy.is("hlfir.apply")) continue;
    Op array = copy.operand(0).definition();
    if (std::ranges::find(copies, array) == copies.end()) expandApply(copy);
  }
  Value result = copies.back().operand(0);
  copies.back().erase();
  return result;
}

Value elementOfProduct(const Builder& builder, Op matmul, const Values& indices) {
  Value left = matmul.operand(0);
  Value right = matmul.operand(1);
  std::string type = elementType(matmul.result().type());
  Value one = builder.index(1);
  Op loop = builder.createSegmented(
      "fir.do_loop", {{one}, {extentsOf(builder, left).back()}, {one}, {}, {zero(builder, type)}},
      {type}, {}, 1);
  Value k = loop.body().addArgument("index");
  Value sum = loop.body().addArgument(type);
  Builder body(loop.body(), matmul);
  Values row = rankOf(left.type()) == 2 ? Values{indices.front(), k} : Values{k};
  Values column = rankOf(right.type()) == 2 ? Values{k, indices.back()} : Values{k};
  Value term = multiply(body, elementOf(body, left, row), elementOf(body, right, column));
  body.create("fir.result", {add(body, sum, term)});
  return loop.result();
}

void eraseIfUnused(Op elemental) {
  std::vector<Op> users = elemental.result().users();
  if (!std::ranges::all_of(users, [](Op user) { return user.is("hlfir.destroy"); })) return;
  std::set<Op> inputs;
  for (Op apply : elemental.nested("hlfir.apply"))
    if (Op input = apply.operand(0).definition(); input.is("hlfir.elemental")) inputs.insert(input);
  for (Op user : users) user.erase();
  elemental.erase();
  for (Op input : inputs) eraseIfUnused(input);
}

}  // namespace

Values extentsOf(const Builder& builder, Value array) {
  if (array.definition().is("fir.shape")) return array.definition().operands();
  Values extents;
  if (!hasDescriptor(array)) {
    std::string shape = pointee(valueType(array.type()));
    for (size_t i = 0; i < rankOf(array.type()); i++) {
      extents.push_back(builder.index(std::stoll(shape)));
      shape.erase(0, shape.find('x') + 1);
    }
    return extents;
  }
  Value box = describe(builder, array);
  for (size_t i = 0; i < rankOf(array.type()); i++)
    extents.push_back(
        builder.create("fir.box_dims", {box, builder.index(i)}, {"index", "index", "index"})
            .result(1));
  return extents;
}

Value addressOfElement(const Builder& builder, Value variable, const Values& indices) {
  if (hasDescriptor(variable)) variable = describe(builder, variable);
  std::vector<std::string_view> no_triplets(indices.size(), "false");
  return builder
      .createSegmented("hlfir.designate", {{variable}, {}, indices, {}, {}, {}},
                       {referenceTo(elementType(variable.type()))},
                       {{"is_triplet", fmt::format("array<i1: {}>", fmt::join(no_triplets, ", "))}})
      .result();
}

Value elementOf(const Builder& builder, Value array, const Values& indices) {
  Op op = array.definition();
  if (op.is("hlfir.elemental")) return elementOfElemental(builder, op, indices);
  if (op.is("hlfir.transpose")) return elementOf(builder, op.operand(0), {indices[1], indices[0]});
  if (op.is("hlfir.matmul")) return elementOfProduct(builder, op, indices);
  if (isNumeric(array.type())) return array;
  if (rankOf(array.type()) == 0) return builder.load(array);
  return builder.load(addressOfElement(builder, array, indices));
}

void expandToLoops(Op assign) {
  Op elemental = assign.operand(0).definition();
  Builder builder(assign);
  Values indices = extentsOf(builder, assign.operand(1));
  Value one = builder.index(1);
  for (Value& index : std::views::reverse(indices)) {
    Op loop = builder.createSegmented("fir.do_loop", {{one}, {index}, {one}, {}, {}}, {}, {}, 1);
    index = loop.body().addArgument("index");
    builder = Builder(Builder(loop.body(), assign).create("fir.result"));
  }
  builder.create("hlfir.assign", {elementOf(builder, assign.operand(0), indices),
                                  addressOfElement(builder, assign.operand(1), indices)});
  assign.erase();
  if (elemental.is("hlfir.elemental")) eraseIfUnused(elemental);
}

Value add(const Builder& builder, Value a, Value b) {
  return arithmetic(builder, "arith.add", a, b);
}

Value multiply(const Builder& builder, Value a, Value b) {
  return arithmetic(builder, "arith.mul", a, b);
}

Value zero(const Builder& builder, const std::string& type) {
  return builder.create("fir.zero_bits", {}, {type}).result();
}

}  // namespace ferry::driver::fir
