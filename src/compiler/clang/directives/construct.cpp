#include "compiler/clang/directives/construct.h"

#include "compiler/clang/repairs.h"

namespace ferry::driver {

using namespace clang;

Construct::Construct(Source& source, TokenSpan tokens, SourceLocation where, Place place)
    : source(source),
      directive(tokens),
      write(source.compiler.getPreprocessor(), where),
      place_(place),
      has_statement_(directive.hasStatement()) {}

void Construct::surround(TokenSpan before, TokenSpan after) {
  llvm::append_range(before_, before);
  after_.insert(after_.begin(), after.begin(), after.end());
}

Tokens Construct::declare(StringRef type, StringRef purpose, TokenSpan value) {
  Tokens name = write(source.uniqueName(purpose));
  surround(write("__extension__ $0 $1 = ($2);", {write(type), name, value}));
  return name;
}

Tokens& Construct::statement() {
  if (!statement_) statement_ = has_statement_ ? source.readStatement() : Tokens();
  return *statement_;
}

void Construct::dropDirective() { dropped_ = true; }

void Construct::reject(const Token& at, const std::string& message) const {
  driver::reject(source.compiler, at.getLocation(), message);
}

Tokens Construct::tokens(const Token& first, const Token& last) {
  Tokens all = dropped_ ? Tokens() : write("$0 $1 $2", {first, directive.tokens(), last});
  llvm::append_range(all, inner_directives);
  if (dropped_ || !before_.empty() || !after_.empty())
    return write("{ $0 $1 $2 $3 }", {before_, all, statement(), after_});
  if (statement_) llvm::append_range(all, *statement_);
  return all;
}

}  // namespace ferry::driver
