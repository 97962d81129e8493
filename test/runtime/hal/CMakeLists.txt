ferry_add_gtest(hal_test ferry_hal)
