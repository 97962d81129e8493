#include <gmock/gmock.h>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace ferry {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Setting, IgnoresCaseAndSpaces) {
  setenv("FERRY_TEST_SETTING", " Sim : H100 ", 1);
  EXPECT_EQ(setting("FERRY_TEST_SETTING"), "sim:h100");
}

TEST(Setting, AValueOfAnotherKindNamesTheVariable) {
  setenv("FERRY_TEST_SETTING", "12x", 1);
  EXPECT_THAT([] { integerSetting("FERRY_TEST_SETTING"); },
              ThrowsMessage<Error>(HasSubstr("FERRY_TEST_SETTING is '12x'")));
}

TEST(Files, WhatIsWrittenIsRead) {
  TemporaryDirectory folder;
  std::string bytes(100000, '\0');
  writeFile(folder.path() / "a b", bytes);
  EXPECT_EQ(readFile(folder.path() / "a b"), bytes);
}

TEST(Process, ArgumentsStayText) {
  std::vector<std::string> command = {"echo", "$HOME; `true`"};
  EXPECT_EQ(runProcess(command, Capture::Both).output, "$HOME; `true`\n");
}

TEST(Process, AMissingProgramIsNamed) {
  std::vector<std::string> command = {"ferry-no-such-program"};
  EXPECT_THAT([&] { runProcess(command); },
              ThrowsMessage<Error>(HasSubstr("cannot run 'ferry-no-such-program'")));
}

}  // namespace
}  // namespace ferry
