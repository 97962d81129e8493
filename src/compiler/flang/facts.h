// What the parse tree says and Flang's IR does not. The tree's rewrites write it down, and the
// passes on the IR read it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "support/error.h"

namespace ferry::flang {

// OpenMP's categories of variable, as bits.
enum Category : unsigned { kScalar = 1, kAggregate = 2, kAllocatable = 4, kPointer = 8 };

struct DirectiveFacts {
  std::set<std::string> privates;     // named in `private` or `firstprivate`
  std::set<std::string> self_mapped;  // list items, as written
  unsigned need_clauses = 0;          // the categories under `defaultmap(none)`
};

class Facts {
 public:
  // Of the directive that starts on that line.
  DirectiveFacts& of(const SourceLocation& where) { return directives_[key(where)]; }

  bool has_device_directive = false;
  bool has_module = false;
  bool has_thread_limit = false;
  bool requires_unified_memory = false;  // as `self_maps` does too
  bool requires_self_maps = false;

 private:
  // The IR may spell a file's folder differently.
  static std::pair<std::string, uint32_t> key(const SourceLocation& where) {
    return {where.file.substr(where.file.rfind('/') + 1), where.line};
  }

  std::map<std::pair<std::string, uint32_t>, DirectiveFacts> directives_;
};

}  // namespace ferry::flang
