module squares
  implicit none
contains
  ! Gives 0 unless the region really ran on a device.
  integer function square(x)
    use omp_lib
    integer, value :: x
    !$omp target map(tofrom: x)
    x = merge(0, x * x, omp_is_initial_device())
    !$omp end target
    square = x
  end function
end module
