// Flang's high-level IR (HLFIR), as much of it as Ferry's repairs need.
//
// Flang prints a module in MLIR's generic form, which MLIR's core reads without knowing any
// dialect: operations, values and regions are real, while the types and attributes of Flang's
// dialects stay text. These handles wrap MLIR's C interface, whose headers compile in no time. They
// own nothing: the Module does.
#pragma once

#include <mlir-c/IR.h>

#include <filesystem>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/error.h"

namespace ferry::driver::fir {

class Block;
class Module;
class Op;

class Value {
 public:
  Value(MlirValue handle = {}) : handle_(handle) {}
  MlirValue handle() const { return handle_; }
  explicit operator bool() const { return handle_.ptr != nullptr; }
  bool operator==(const Value& other) const { return handle_.ptr == other.handle_.ptr; }
  bool operator<(const Value& other) const { return handle_.ptr < other.handle_.ptr; }

  std::string type() const;
  Op definition() const;  // null for a block's argument
  Block block() const;
  std::vector<Op> users() const;
  void replaceWith(Value other) const;

 private:
  MlirValue handle_;
};

using Values = std::vector<Value>;
using ValueMap = std::map<Value, Value>;

class Block {
 public:
  Block(MlirBlock handle = {}) : handle_(handle) {}
  MlirBlock handle() const { return handle_; }
  explicit operator bool() const { return handle_.ptr != nullptr; }

  Op parent() const;
  std::vector<Op> ops() const;
  Values arguments() const;
  Value insertArgument(size_t position, const std::string& type) const;
  Value addArgument(const std::string& type) const;
  void eraseArgument(size_t position) const;

 private:
  MlirBlock handle_;
};

class Op {
 public:
  Op(MlirOperation handle = {}) : handle_(handle) {}
  MlirOperation handle() const { return handle_; }
  explicit operator bool() const { return handle_.ptr != nullptr; }
  bool operator==(const Op& other) const { return handle_.ptr == other.handle_.ptr; }
  bool operator<(const Op& other) const { return handle_.ptr < other.handle_.ptr; }

  std::string_view name() const;
  // False for a null operation.
  bool is(std::string_view name) const { return *this && this->name() == name; }

  Op parent() const;
  Op next() const;                            // in its block
  Op enclosing(std::string_view name) const;  // null when there is none
  bool contains(Op other) const;
  bool isBefore(Op other) const;        // in the same block
  Block body(size_t region = 0) const;  // the region's first block; null when it is empty
  // Everything nested inside, parents before their children; or just those of one name.
  std::vector<Op> nested(std::string_view name = {}) const;

  Values operands() const;
  Value operand(size_t index) const;
  void setOperand(size_t index, Value value) const;
  void setOperands(const Values& values) const;
  // An operation with optional operands divides them into segments, one for each clause.
  Values segment(size_t index) const;
  void setSegment(size_t index, const Values& values) const;
  Values results() const;
  Value result(size_t index = 0) const;

  // Attributes are read and written as MLIR prints them. An absent one is empty.
  std::string attribute(std::string_view name) const;
  std::string stringAttribute(std::string_view name) const;
  std::vector<int64_t> arrayAttribute(std::string_view name) const;  // array<i32: 1, 2>
  void setAttribute(std::string_view name, const std::string& text) const;
  void setStringAttribute(std::string_view name, std::string_view value) const;
  void eraseListElement(std::string_view name, size_t index) const;  // of [...] or array<...>
  void removeAttribute(std::string_view name) const;

  SourceLocation location() const;
  void setLocation(const SourceLocation& where, std::string_view name = {}) const;

  void moveBefore(Op other) const;
  void erase() const;  // its results must be unused

 private:
  MlirOperation handle_;
};

// Adds operations before one that exists, or at the end of a block.
class Builder {
 public:
  using Attributes = std::vector<std::pair<std::string, std::string>>;

  explicit Builder(Op before);
  Builder(Block block, Op located_at);

  // Each region starts with one empty block.
  Op create(std::string_view name, const Values& operands = {},
            const std::vector<std::string>& result_types = {}, const Attributes& attributes = {},
            size_t regions = 0) const;
  // For an operation whose operands come in segments.
  Op createSegmented(std::string_view name, const std::vector<Values>& segments,
                     const std::vector<std::string>& result_types = {}, Attributes attributes = {},
                     size_t regions = 0) const;
  // A copy that uses the values in `map` in place of its keys. Its results are added to `map`.
  Op clone(Op original, ValueMap& map) const;

  Value index(int64_t number) const;
  Value integer(int64_t number, const std::string& type) const;
  Value local(const std::string& type) const;  // its address
  Value convert(Value value, const std::string& type) const;
  Value load(Value reference) const;
  // Of a procedure, which this declares if need be.
  Op call(const Module& module, const std::string& name, const Values& arguments,
          const std::vector<std::string>& result_types = {}) const;

 private:
  void insert(Op op) const;

  Block block_;
  Op before_;
  MlirLocation location_;
};

class Module {
 public:
  explicit Module(const std::filesystem::path& file);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Op root() const { return root_; }
  // The top-level operation with this name, which may start with '@'; null when there is none.
  Op symbol(std::string_view name) const;
  void add(const std::string& operation) const;
  void write(const std::filesystem::path& file) const;

 private:
  MlirContext context_;
  Op root_;
};

}  // namespace ferry::driver::fir
