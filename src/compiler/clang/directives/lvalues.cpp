// OpenMP lets a clause move any lvalue. Clang 22 refuses one that comes from a call or from `?:`,
// and in `target update` a `declare target` variable that is static or hidden, which its own
// runtime could not find. It accepts each of them behind a pointer:
//
//   map(v.data()[0:n])   { auto p = v.data();  map(p[0:n]) }
//   to(table[2:3])       { auto p = &table;    to((*p)[2:3]) }
#include <clang/AST/Attr.h>

#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// The length of the name, perhaps qualified, that the item starts with.
size_t lengthOfName(TokenSpan item) {
  size_t length = 0;
  for (size_t at = !item.empty() && item[0].is(tok::coloncolon);
       at < item.size() && item[at].is(tok::identifier); at += 2) {
    length = at + 1;
    if (length == item.size() || item[length].isNot(tok::coloncolon)) break;
  }
  return length;
}

bool namesLocalSymbol(const Source& source, const Token& name) {
  auto [first, last] = source.device_variables.equal_range(wordOf(name));
  return std::any_of(first, last, [](const auto& entry) {
    return !entry.second->isExternallyVisible() ||
           entry.second->getVisibility() == HiddenVisibility;
  });
}

bool isConditional(TokenSpan code) {
  while (code.size() > 2 && code[0].is(tok::l_paren) && closingBracket(code, 0) == code.size() - 1)
    code = code.drop_front().drop_back();
  return splitAt(code, tok::question).size() > 1;
}

// The length of the start of the item that ends with a call; 0 if there is no call.
size_t lengthOfCall(TokenSpan item) {
  size_t length = 0;
  for (size_t at = 0; at < item.size(); at++) {
    if (nesting(item[at]) <= 0) continue;
    bool calls =
        at > 0 && item[at].is(tok::l_paren) && item[at - 1].isOneOf(tok::identifier, tok::greater);
    at = closingBracket(item, at);
    if (calls && at < item.size()) length = at + 1;
  }
  return length;
}

Tokens behindPointer(Construct& construct, TokenSpan item, size_t length, bool is_pointer) {
  const Writer& write = construct.write;
  TokenSpan start = item.take_front(length), rest = item.drop_front(length);
  if (is_pointer) return write("$0 $1", {construct.declare("__auto_type", "item", start), rest});
  return write("(*$0) $1",
               {construct.declare("__auto_type", "item", write("&($0)", {start})), rest});
}

std::optional<Tokens> restated(Construct& construct, TokenSpan item, bool updates) {
  if (splitAt(item, tok::question).size() > 1)
    return behindPointer(construct, item, item.size(), false);
  if (Item parts(item); isConditional(parts.base))
    return behindPointer(construct, item, parts.base.size(), !parts.subscripts.empty());
  if (size_t length = lengthOfCall(item); length != 0 && item[0].isNot(tok::star))
    return behindPointer(construct, item, length,
                         length < item.size() && item[length].isOneOf(tok::l_square, tok::arrow));
  if (size_t length = lengthOfName(item);
      updates && length != 0 && namesLocalSymbol(construct.source, item[length - 1]))
    return behindPointer(construct, item, length, false);
  return std::nullopt;
}

}  // namespace

void nameMappedLvalues(Construct& construct) {
  if (!construct.directive.startsWith("target") || !construct.canAddCode() ||
      construct.version() < 50)
    return;
  for (Clause& clause : construct.directive.clauses) {
    if (!clause.is("map") && !clause.is("to") && !clause.is("from")) continue;
    ListClause list(clause);
    // An item that a call picks with an iterator has no one address.
    bool iterates =
        mentions(construct.write.joined(list.modifiers), construct.write("iterator")[0]);
    for (Tokens& item : list.items) {
      if (iterates && lengthOfCall(item) != 0) continue;
      if (std::optional<Tokens> named = restated(construct, item, !clause.is("map"))) {
        item = *named;
        clause.arguments = list.arguments(construct.write);
      }
    }
  }
}

}  // namespace ferry::driver
