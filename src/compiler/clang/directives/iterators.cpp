// Clang 22 refuses an `iterator` in a map clause, or moves only its first item. Neighbouring
// elements become one section, and other items a loop of directives:
//
//   map(iterator(i = 0:n), to: a[i])            map(to: a[0:n])
//   to(iterator(i = 0:n): rows[i][0:m])         for (i...) target update to(rows[i][0:m])
//   map(iterator(i = 0:n), to: rows[i][0:m])    for (i...) target enter data map(to: ...)
//                                               THE CONSTRUCT
//                                               for (i...) target exit data map(release: ...)
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// [TYPE] NAME = BEGIN : END [: STEP]
struct Iterator {
  Tokens type;
  Token name;
  Tokens begin, end, step;
};

// A clause's items that no section can stand for.
struct Scattered {
  Token clause;
  std::vector<Iterator> iterators;
  ListClause list;  // without the iterators
};

std::optional<Iterator> parseIterator(TokenSpan text, const Writer& write) {
  std::vector<Tokens> sides = splitAt(text, tok::equal);
  std::vector<Tokens> range = splitAt(sides.back(), tok::colon);
  if (sides.size() != 2 || sides[0].empty() || range.size() < 2 || range.size() > 3)
    return std::nullopt;
  range.resize(3);
  Tokens type = TokenSpan(sides[0]).drop_back();
  return Iterator{type.empty() ? write("int") : type, sides[0].back(), range[0], range[1],
                  range[2]};
}

// Takes the modifier out of the list. Nothing if there is none, or if it is malformed.
std::vector<Iterator> takeIterators(ListClause& list, const Writer& write) {
  auto modifier = llvm::find_if(list.modifiers, [](const Tokens& text) {
    return text.size() > 3 && wordOf(text[0]) == "iterator" && text.back().is(tok::r_paren);
  });
  if (modifier == list.modifiers.end()) return {};
  std::vector<Iterator> iterators;
  for (const Tokens& text : splitAt(TokenSpan(*modifier).drop_front(2).drop_back(), tok::comma)) {
    std::optional<Iterator> iterator = parseIterator(text, write);
    if (!iterator) return {};
    iterators.push_back(*iterator);
  }
  list.modifiers.erase(modifier);
  return iterators;
}

bool usesAny(TokenSpan code, ArrayRef<Iterator> iterators) {
  return llvm::any_of(iterators, [&](const Iterator& each) { return mentions(code, each.name); });
}

std::optional<Tokens> asSection(const Tokens& text, ArrayRef<Iterator> iterators,
                                const Writer& write) {
  Item item(text);
  const Iterator& only = iterators.front();
  if (iterators.size() != 1 || item.subscripts.empty() ||
      (!only.step.empty() && write.spelling(only.step) != "1") ||
      write.spelling(item.subscripts.back()) != wordOf(only.name))
    return std::nullopt;
  Tokens array = write.prefixOf(item, item.subscripts.size() - 1);
  if (usesAny(array, iterators)) return std::nullopt;
  // Clang cannot compile a branch or a call in a mapper.
  return write("$0[($1) : ((long)($2) - (long)($1)) * ((long)($2) > (long)($1))]",
               {array, only.begin, only.end});
}

// Leaves in the clauses what Clang can compile.
std::vector<Scattered> takeScattered(Construct& construct) {
  std::vector<Scattered> all;
  std::vector<Clause> kept;
  for (Clause& clause : construct.directive.clauses) {
    ListClause list(clause);
    std::vector<Iterator> iterators;
    if (clause.is("map") || clause.is("to") || clause.is("from"))
      iterators = takeIterators(list, construct.write);
    if (!iterators.empty()) {
      Scattered scattered{clause.name, iterators, list};
      scattered.list.items.clear();
      for (const Tokens& item : std::exchange(list.items, {})) {
        std::optional<Tokens> section = asSection(item, iterators, construct.write);
        (section ? list : scattered.list).items.push_back(section.value_or(item));
      }
      if (!scattered.list.items.empty()) all.push_back(scattered);
      if (list.items.empty()) continue;
      clause.arguments = list.arguments(construct.write);
    }
    kept.push_back(clause);
  }
  construct.directive.clauses = kept;
  return all;
}

// The ranges are evaluated once, since the construct may change what they depend on.
void fixRanges(Construct& construct, Scattered& scattered) {
  for (Iterator& iterator : scattered.iterators) {
    std::string type = construct.write.spelling(iterator.type);
    iterator.begin = construct.declare(type, "begin", iterator.begin);
    iterator.end = construct.declare(type, "end", iterator.end);
    iterator.step = construct.declare("long", "step",
                                      iterator.step.empty() ? construct.write("1") : iterator.step);
  }
}

Tokens inLoops(const Scattered& scattered, TokenSpan code, const Writer& write) {
  Tokens loops = write("{ $0 }", {code});
  for (const Iterator& each : llvm::reverse(scattered.iterators))
    loops = write("for ($0 $1 = $2; $4 > 0 ? $1 < $3 : $1 > $3; $1 += $4) $5",
                  {each.type, each.name, each.begin, each.end, each.step, loops});
  return loops;
}

// Each item gets memory of its own on the device, which is right only behind a pointer of its own.
Tokens checkSeparate(Construct& construct, const Scattered& scattered) {
  const Writer& write = construct.write;
  constexpr char kAdvice[] =
      "the items of an iterator in a map clause must be neighbours, as in a[i], or each behind a "
      "pointer of its own, as in p[i][0:n]; map one section that covers these";
  const char* is_array = construct.source.compiler.getLangOpts().CPlusPlus
                             ? "__is_array(__typeof__($0))"
                             : "!__builtin_types_compatible_p(__typeof__($0), __typeof__(&*($0)))";
  Tokens checks;
  for (const Tokens& text : scattered.list.items) {
    if (text.empty() || text[0].is(tok::star) || !usesAny(text, scattered.iterators)) continue;
    Item item(text);
    Tokens pointer = write.prefixOf(item, std::max<size_t>(item.subscripts.size(), 1) - 1);
    if (item.subscripts.empty() || !usesAny(pointer, scattered.iterators)) {
      construct.reject(text[0], kAdvice);
      continue;
    }
    llvm::append_range(
        checks, write("__extension__ _Static_assert(!($0), $1);",
                      {write(is_array, {pointer}), write('"' + std::string(kAdvice) + '"')}));
  }
  return checks;
}

// The half of a map clause that happens on the way in, or on the way out.
ListClause halfOf(ListClause list, bool entering, const Writer& write) {
  std::string type = "tofrom";
  llvm::erase_if(list.modifiers, [&](const Tokens& modifier) {
    std::string word = write.spelling(modifier);
    bool is_type = llvm::is_contained({"to", "from", "tofrom", "alloc"}, word);
    if (is_type) type = word;
    return is_type || word == "ompx_hold";
  });
  const char* way = entering ? "to" : "from";
  list.modifiers.push_back(write(type == "tofrom" || type == way ? way
                                 : entering                      ? "alloc"
                                                                 : "release"));
  return list;
}

// The pointers must be on the device before what they point to can be attached to them.
void holdPointers(Construct& construct, ArrayRef<Scattered> all, TokenSpan device) {
  const Writer& write = construct.write;
  Tokens maps;
  for (const Clause& clause : construct.directive.clauses) {
    if (!clause.is("map")) continue;
    ListClause list(clause);
    llvm::erase_if(list.modifiers,
                   [&](const Tokens& modifier) { return write.spelling(modifier) == "always"; });
    llvm::append_range(maps, write("map($0)", {list.arguments(write)}));
  }
  for (const Scattered& scattered : all)
    for (const Tokens& item : scattered.list.items)
      if (auto name =
              llvm::find_if(item, [](const Token& token) { return token.isNot(tok::star); });
          name != item.end() && name->is(tok::identifier) && !mentions(maps, *name))
        llvm::append_range(maps, write("map($0)", {*name}));
  if (maps.empty()) return;
  construct.surround(write("@target data $0 $1@ {", {maps, device}), write("}"));
}

bool namesData(const Directive& directive) {
  return llvm::any_of(std::array{"map", "to", "from", "use_device_ptr", "use_device_addr"},
                      [&](const char* word) { return directive.has(word); });
}

}  // namespace

void expandIterators(Construct& construct) {
  const Directive& directive = construct.directive;
  const Writer& write = construct.write;
  bool in_mapper = directive.startsWith("declare mapper");
  if ((!in_mapper && !directive.startsWith("target")) || construct.version() < 51) return;
  std::vector<Scattered> all = takeScattered(construct);
  if (all.empty()) return;
  if (in_mapper || !construct.canAddCode())
    return construct.reject(all[0].clause,
                            "in a mapper or a metadirective, the items of an iterator must be "
                            "neighbours, as in a[i]; move these in a directive of their own");

  Tokens device = shareDeviceClauses(construct);
  for (Scattered& scattered : all) fixRanges(construct, scattered);
  waitForDependences(construct);
  if (directive.hasStatement()) holdPointers(construct, all, device);
  for (const Scattered& scattered : all) {
    Tokens checks =
        directive.startsWith("target update") ? Tokens() : checkSeparate(construct, scattered);
    auto loop = [&](StringRef name, const ListClause& list) {
      return inLoops(
          scattered,
          write("$0 @target $1 $2($3) $4@", {std::exchange(checks, {}), write(name),
                                             scattered.clause, list.arguments(write), device}),
          write);
    };
    if (directive.startsWith("target update"))
      construct.surround({}, loop("update", scattered.list));
    else if (directive.startsWith("target enter"))
      construct.surround({}, loop("enter data", scattered.list));
    else if (directive.startsWith("target exit"))
      construct.surround(loop("exit data", scattered.list));
    else
      construct.surround(loop("enter data", halfOf(scattered.list, true, write)),
                         loop("exit data", halfOf(scattered.list, false, write)));
  }
  if (!directive.offloads() && !namesData(directive)) construct.dropDirective();
}

}  // namespace ferry::driver
