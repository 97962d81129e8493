# An ordinary OpenMP project, which knows nothing of Ferry.
cmake_minimum_required(VERSION 3.25)
project(Ordinary C Fortran)
find_package(OpenMP REQUIRED)

add_library(twice STATIC ../../driver/sources/twice.c)
target_link_libraries(twice PUBLIC OpenMP::OpenMP_C)
add_executable(program main.F90 squares.f90)
target_link_libraries(program PRIVATE twice OpenMP::OpenMP_Fortran)
