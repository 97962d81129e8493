! Array assignments to copies and components: right whether or not the two sides overlap.
module scaling
  implicit none
  type body
    real(8) :: x(3), v(3)
  end type
  type grid
    real(8), allocatable :: old(:, :), new(:, :)
  end type
  real(8) :: weights(3) = [1, 2, 3]
  !$omp declare target(weights)
end module

program array_temporaries
  use scaling
  implicit none
  integer, parameter :: n = 200
  real(8) :: x(3, n)
  integer :: i
  x = reshape([(i, i = 1, 3 * n)], [3, n])
  call reduced
  call private_copies
  call components
  call other_names
contains
  subroutine reduced
    real(8) :: total(3), most(0:2), by_parity(3, 0:1)
    total = 0; most = 0; by_parity = 0
    !$omp target teams distribute parallel do reduction(+: total, by_parity) reduction(max: most)
    do i = 1, n
      total = total + weights * x(:, i)
      most = max(most, x(:, i))
      by_parity(:, mod(i, 2)) = by_parity(:, mod(i, 2)) + x(:, i)
    end do
    if (any(total /= weights * sum(x, 2)) .or. any(most /= x(:, n))) error stop 'reduced'
    if (any(by_parity(:, 1) /= sum(x(:, 1:n:2), 2))) error stop 'a reduced section'
  end subroutine

  subroutine private_copies
    real(8) :: t(3), m(2, 2), y(3, n), corner(n)
    integer :: order(3)
    order = [2, 3, 1]
    !$omp target teams distribute parallel do private(t, m)
    do i = 1, n
      t = x(:, i)
      t = 2 * t + 1
      t = t(3:1:-1)
      t(2:3) = t(1:2) + t(2:3)
      t = t(order)
      t = t - t(1)
      y(:, i) = t
      m = reshape([1, 2, 3, 4], [2, 2])
      m = m + 10 * transpose(m)
      corner(i) = m(1, 2)
    end do
    if (any(y(1, :) /= 0) .or. any(y(2, :) /= -4)) error stop 'private'
    if (any(y(3, :) /= -2 * x(2, :) - 1) .or. any(corner /= 23)) error stop 'private, overlapping'
  end subroutine

  subroutine components
    type(body) :: bodies(n)
    type(grid) :: g
    bodies = [(body(x(:, i), weights), i = 1, n)]
    g = grid(x, x)
    !$omp target teams distribute parallel do map(g)
    do i = 1, n
      bodies(i)%x = bodies(i)%x + 2 * bodies(i)%v
      bodies(i)%v = bodies(i)%v(3:1:-1) * 2
      g%new(:, i) = g%new(:, i) + g%old(3:1:-1, i)
      g%old(2:3, i) = -g%old(1:2, i)
    end do
    if (any(bodies(n)%x /= x(:, n) + 2 * weights)) error stop 'components'
    if (any(bodies(n)%v /= [6, 4, 2])) error stop 'a component and itself'
    if (any(g%new(1, :) /= x(1, :) + x(3, :)) .or. any(g%old(3, :) /= -x(2, :))) error stop 'grid'
  end subroutine

  subroutine other_names
    type(body), target :: bodies(n)
    real(8), pointer :: p(:)
    real(8) :: t(3), y(3, n)
    bodies = body(weights, 0)
    !$omp target teams distribute parallel do private(t)
    do i = 1, n
      t = weights
      associate (back => t(3:1:-1), own => bodies(i)%x)
        t = back + 1
        bodies(i)%x = own(3:1:-1) + 1
      end associate
      y(:, i) = t
    end do
    if (any(y(:, n) /= [4, 3, 2]) .or. any(bodies(n)%x /= [4, 3, 2])) error stop 'associate'
    !$omp target data map(bodies)
    p => bodies(1)%x
    !$omp target
    bodies(1)%x = 2 * p(3:1:-1)
    !$omp end target
    !$omp end target data
    if (any(bodies(1)%x /= [4, 6, 8])) error stop 'pointer'
  end subroutine
end program
