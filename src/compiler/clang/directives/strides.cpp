// Clang 22 tells the runtime enough of a strided section in `target update` only if it is a section
// of a variable in every dimension, with numbers for its strides. Any other becomes loops:
//
//   to(m[r][1:n:s])      for (k = 0; k < n; k++) target update to(m[r][1 + k * s])
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// How many subscripts there are up to the last one with a stride.
size_t stridedDepth(const Item& item) {
  size_t depth = item.subscripts.size();
  while (depth > 0 && Subscript(item.subscripts[depth - 1]).stride.empty()) depth--;
  return depth;
}

bool runtimeCanMove(const Item& item) {
  return item.base.size() == 1 && llvm::all_of(item.subscripts, [](const Tokens& text) {
           Subscript subscript(text);
           return subscript.is_section && subscript.stride.size() <= 1 &&
                  (subscript.stride.empty() || subscript.stride[0].is(tok::numeric_constant));
         });
}

// Turns the subscript at `depth` into an index, and returns the header of the loop over it.
Tokens loopOver(Construct& construct, Item& item, size_t depth) {
  const Writer& write = construct.write;
  Subscript section(item.subscripts[depth]);
  if (!section.is_section) return {};
  Tokens first = write("(long)($0)", {section.first.empty() ? write("0") : section.first});
  Tokens stride = write("(long)($0)", {section.stride.empty() ? write("1") : section.stride});
  Tokens length = section.length;
  if (length.empty())
    length = write("((long)(sizeof($0) / sizeof(($0)[0])) - $1 + $2 - 1) / $2",
                   {write.prefixOf(item, depth), first, stride});
  Tokens counter = write(construct.source.uniqueName("element"));
  item.subscripts[depth] = write("$0 + $1 * $2", {first, counter, stride});
  return write("for (long $0 = 0; $0 < (long)($1); $0++)", {counter, length});
}

}  // namespace

void expandStrides(Construct& construct) {
  Directive& directive = construct.directive;
  const Writer& write = construct.write;
  if (!directive.startsWith("target update") || !construct.canAddCode() || construct.version() < 50)
    return;
  std::vector<std::pair<Tokens, Tokens>> loops_and_clauses;
  for (Clause& clause : directive.clauses) {
    if (!clause.is("to") && !clause.is("from")) continue;
    ListClause list(clause), one = list;
    llvm::erase_if(list.items, [&](const Tokens& text) {
      Item item(text);
      size_t depth = stridedDepth(item);
      if (depth == 0 || runtimeCanMove(item)) return false;
      Tokens loops;
      for (size_t outer = 0; outer < depth; outer++)
        llvm::append_range(loops, loopOver(construct, item, outer));
      one.items = {write.prefixOf(item, item.subscripts.size())};
      loops_and_clauses.emplace_back(loops, write("$0($1)", {clause.name, one.arguments(write)}));
      return true;
    });
    if (!loops_and_clauses.empty())
      clause.arguments = list.items.empty() ? Tokens() : list.arguments(write);
  }
  if (loops_and_clauses.empty()) return;

  llvm::erase_if(directive.clauses, [](const Clause& clause) {
    return (clause.is("to") || clause.is("from")) && clause.arguments.empty();
  });
  Tokens device = shareDeviceClauses(construct);
  waitForDependences(construct);
  for (const auto& [loops, clause] : loops_and_clauses)
    construct.surround({}, write("$0 { @target update $1 $2@ }", {loops, clause, device}));
  if (!directive.has("to") && !directive.has("from")) construct.dropDirective();
}

}  // namespace ferry::driver
