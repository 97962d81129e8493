#!/usr/bin/env bash
# A module file that gfortran wrote is named for what it is, unless Ferry's own comes first.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

mkdir system own
echo "GFORTRAN module version '15' created from netcdf4.f90" | gzip >system/netcdf.mod
printf 'module netcdf\nend\n' >netcdf.f90
printf 'program p\n  use netcdf\nend\n' >a.f90
fails ferry-fc -c -Isystem a.f90
one_error
prints "a.f90:2:7: error: 'system/netcdf.mod' is gfortran's module file.*build the module 'netcdf' with ferry-fc"
ferry-fc -c -Jown netcdf.f90
succeeds ferry-fc -c -Iown -Isystem a.f90
