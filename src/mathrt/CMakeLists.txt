ferry_add_bitcode(mathrt x86 elementary.cpp -march=x86-64-v4 -ffp-contract=off)
