ferry_add_library(ferry_support fmt::fmt)
