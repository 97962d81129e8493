program main
  use squares
  implicit none
  interface
    integer function twice(x) bind(c)
      integer, value :: x
    end function
  end interface
  if (twice(square(3)) /= 18) error stop "a region did not run on the device"
end program
