// Since OpenMP 5.0, a variable in a `lastprivate` or `linear` clause of a combined target construct
// is also mapped `tofrom`. Clang 22 passes such a scalar by value, so its result never comes back,
// and it does not pass a variable that only the step of `linear` names. The clauses are added.
//
// A `linear` pointer cannot be mapped: the kernel would get a host address to step through. A
// mapped integer brings back how far it moved instead: see ../linear_pointers.cpp.
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// Whether a clause of one of these kinds has the variable as an item, or a section of it too.
bool isListed(const Directive& directive, ArrayRef<StringRef> kinds, const Token& variable,
              bool sections_too) {
  for (const Clause& clause : directive.clauses) {
    if (!llvm::is_contained(kinds, wordOf(clause.name))) continue;
    for (const Tokens& listed : ListClause(clause).items)
      if (Tokens name = sections_too ? Item(listed).base : listed;
          name.size() == 1 && wordOf(name[0]) == wordOf(variable))
        return true;
  }
  return false;
}

void mapResult(Construct& construct, const Tokens& item) {
  if (item.size() != 1 || construct.version() < 50) return;
  if (!isListed(construct.directive, {"map", "is_device_ptr", "has_device_addr"}, item[0], true))
    construct.directive.add(construct.write("map($0)", {item}));
}

bool isFollowed(TokenSpan code, const Token& name) {
  for (size_t at = 2; at + 1 < code.size(); at++) {
    if (!isPlainName(code, at) || wordOf(code[at]) != wordOf(name)) continue;
    bool after_operand =
        code[at - 2].isLiteral() || code[at - 2].isOneOf(tok::identifier, tok::r_square);
    if ((code[at - 1].is(tok::star) && !after_operand) ||
        code[at + 1].isOneOf(tok::l_square, tok::arrow))
      return true;
  }
  return false;
}

// Where the type is not known yet, the loop's use of it tells. The distance is right for an integer
// too, and lost_values.cpp refuses a pointer that was taken for one.
bool seemsPointer(Construct& construct, const Token& name) {
  const ValueDecl* variable = construct.source.valueCalled(name);
  if (variable && !variable->getType()->isDependentType())
    return variable->getType().getNonReferenceType()->isPointerType();
  return construct.canAddCode() && isFollowed(construct.statement(), name);
}

// Returns what takes the place of the pointer in its clause.
Tokens followPointer(Construct& construct, const Tokens& pointer) {
  if (!construct.canAddCode() || construct.directive.has("distribute") ||
      isListed(construct.directive, {"map"}, pointer[0], false))
    return pointer;
  const Writer& write = construct.write;
  Tokens start = construct.declare("__auto_type", "start", pointer);
  Tokens distance = construct.declare("long", "distance", write("0"));
  construct.directive.add(write("map($0)", {distance}));
  construct.directive.remove("nowait");
  construct.surround({}, write("($0) = $1 + $2;", {pointer, start, distance}));
  return write("$0, $1", {pointer, distance});
}

// The step is written `list : step` or, since OpenMP 5.2, `list : val, step(step)`.
void passStep(Construct& construct, Tokens& modifier) {
  const Writer& write = construct.write;
  bool named = modifier.size() > 3 && wordOf(modifier[0]) == "step" && modifier[1].is(tok::l_paren);
  TokenSpan step = named ? TokenSpan(modifier).drop_front(2).drop_back() : TokenSpan(modifier);
  if (llvm::is_contained({"val", "ref", "uval"}, write.spelling(modifier)) ||
      !construct.canAddCode() ||
      llvm::none_of(step, [](const Token& token) { return token.is(tok::identifier); }))
    return;
  Tokens value = construct.declare("const __auto_type", "step", step);
  construct.directive.add(write("firstprivate($0)", {value}));
  modifier = write(named ? "step($0)" : "$0", {value});
}

// Returns the clause's new arguments.
Tokens returnLinear(Construct& construct, const Clause& clause) {
  const Writer& write = construct.write;
  std::vector<Tokens> parts = splitAt(clause.arguments, tok::colon);
  if (parts.size() == 2) {
    std::vector<Tokens> modifiers = splitAt(parts[1], tok::comma);
    for (Tokens& modifier : modifiers) passStep(construct, modifier);
    parts[1] = write.joined(modifiers);
  }
  TokenSpan list = parts[0];
  if (list.size() > 3 && wordOf(list[0]) == "val" && list[1].is(tok::l_paren))
    list = list.drop_front(2).drop_back();
  std::vector<Tokens> items = splitAt(list, tok::comma);
  for (Tokens& item : items) {
    if (item.size() == 1 && seemsPointer(construct, item[0]))
      item = followPointer(construct, item);
    else
      mapResult(construct, item);
  }
  parts[0] = write.joined(items);
  return write.joined(parts, ":");
}

}  // namespace

void returnLoopResults(Construct& construct) {
  if (!construct.directive.offloads()) return;
  for (const Clause& clause : std::vector(construct.directive.clauses)) {
    if (clause.is("lastprivate"))
      for (const Tokens& item : ListClause(clause).items) mapResult(construct, item);
    if (!clause.is("linear")) continue;
    Tokens arguments = returnLinear(construct, clause);
    // By now the clause may have moved.
    for (Clause& now : construct.directive.clauses)
      if (now.name.getLocation() == clause.name.getLocation()) now.arguments = arguments;
  }
}

}  // namespace ferry::driver
