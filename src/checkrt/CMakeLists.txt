ferry_add_bitcode(checkrt x86 shortcuts.cpp)
