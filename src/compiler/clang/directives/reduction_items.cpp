// Clang 22 makes one private copy for each array that a reduction names, so of `a[0], a[1]` it
// drops the second. Items of one array with one operator become the section that covers them. The
// construct may not use the elements in between, which only have the identity added.
// lost_values.cpp refuses what is left.
#include <map>

#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

// The first element of a subscript, and the one after its last.
std::optional<std::pair<Tokens, Tokens>> boundsOf(const Tokens& text, const Writer& write) {
  Subscript subscript(text);
  if (subscript.is_section && (subscript.length.empty() || !subscript.stride.empty()))
    return std::nullopt;
  Tokens first = subscript.first.empty() ? write("0L") : write("(long)($0)", {subscript.first});
  Tokens length = subscript.is_section ? subscript.length : write("1");
  return std::pair{first, write("$0 + (long)($1)", {first, length})};
}

struct Section {
  Tokens* item;  // the first that names the array
  Tokens first, end;
};

}  // namespace

void joinReductionItems(Construct& construct) {
  const Writer& write = construct.write;
  std::map<Clause*, ListClause> lists;
  std::map<std::string, Section> sections;
  bool joined = false;
  for (Clause& clause : construct.directive.clauses) {
    if (!clause.is("reduction")) continue;
    ListClause& list = lists.emplace(&clause, clause).first->second;
    for (Tokens& listed : list.items) {
      Item item(listed);
      auto bounds =
          item.subscripts.empty() ? std::nullopt : boundsOf(item.subscripts.back(), write);
      if (!bounds) continue;
      Tokens array = write.prefixOf(item, item.subscripts.size() - 1);
      std::string key = write.spelling(write("$0 : $1", {write.joined(list.modifiers), array}));
      auto [found, is_first] =
          sections.emplace(key, Section{&listed, bounds->first, bounds->second});
      if (is_first) continue;
      Section& section = found->second;
      section.first = write("__builtin_elementwise_min($0, $1)", {section.first, bounds->first});
      section.end = write("__builtin_elementwise_max($0, $1)", {section.end, bounds->second});
      *section.item = write("$0[$1 : $2 - $1]", {array, section.first, section.end});
      listed.clear();
      joined = true;
    }
  }
  if (!joined) return;
  for (auto& [clause, list] : lists) {
    llvm::erase_if(list.items, [](const Tokens& item) { return item.empty(); });
    clause->arguments = list.items.empty() ? Tokens() : list.arguments(write);
  }
  llvm::erase_if(construct.directive.clauses, [](const Clause& clause) {
    return clause.is("reduction") && clause.arguments.empty();
  });
}

}  // namespace ferry::driver
