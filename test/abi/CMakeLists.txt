ferry_add_gtest(abi_test ferry_abi)
