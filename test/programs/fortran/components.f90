! Allocatable components follow their variable in every directive and clause, at any depth.
module meshes
  use iso_c_binding
  use omp_lib
  implicit none
  type patch
    real(8), allocatable :: v(:), idle(:)
    integer :: step = 0  ! so that the type ends in padding
  contains
    procedure :: level => coarse_level
  end type
  type node
    integer :: value
    type(node), allocatable :: next
  end type
  type, extends(patch) :: fine_patch
    real(8), allocatable :: extra(:)
  contains
    procedure :: level => fine_level
  end type
contains
  logical function is_mapped(a)
    real(8), target :: a(*)
    is_mapped = omp_target_is_present(c_loc(a), omp_get_default_device()) /= 0
  end function

  subroutine updates()
    type(patch) :: p
    real(8) :: total
    allocate(p%v(8), source=1d0)
    !$omp target enter data map(to: p)
    p%v = 2
    p%step = 3
    !$omp target update to(p)
    !$omp target map(from: total)
    total = sum(p%v) + p%step
    p%v(1) = 5
    !$omp end target
    !$omp target update from(p)
    if (total /= 19 .or. p%v(1) /= 5) error stop 'update'
    !$omp target firstprivate(p) map(from: total)
    p%v(1) = 10
    total = sum(p%v)
    !$omp end target
    !$omp target exit data map(release: p)
    if (total /= 24 .or. p%v(1) /= 5 .or. is_mapped(p%v)) error stop 'firstprivate'
  end subroutine

  subroutine entered_one_by_one()
    type(patch) :: p
    p = patch([1d0, 2d0], [3d0], 4)
    !$omp target enter data map(to: p%v)
    !$omp target enter data map(to: p%idle)
    !$omp target
    p%v = p%v + p%idle(1) * p%step
    !$omp end target
    if (p%v(1) /= 1) error stop 'a present component was copied back'
    !$omp target exit data map(from: p%v) map(delete: p%idle)
    if (any(p%v /= [13, 14])) error stop 'components that were entered apart'
  end subroutine

  subroutine arrays()
    type(patch), allocatable :: mesh(:)
    integer :: i
    mesh = [(patch([real(8) :: i, i]), i = 1, 50)]
    !$omp target enter data map(to: mesh)
    !$omp target enter data map(to: mesh)
    !$omp target teams distribute parallel do map(mesh) nowait
    do i = 1, 50
      if (.not. allocated(mesh(i)%idle)) mesh(i)%v(1) = 0
    end do
    !$omp taskwait
    !$omp target exit data map(from: mesh)
    if (mesh(7)%v(1) /= 7 .or. .not. is_mapped(mesh(7)%v)) error stop 'released too early'
    !$omp target exit data map(from: mesh)
    if (any(mesh(7)%v /= [0, 7]) .or. is_mapped(mesh(7)%v)) error stop 'not released'
  end subroutine

  subroutine pointers()
    type view
      real(8), pointer :: on_host(:), on_device(:)
    end type
    type(view) :: w
    real(8), target :: a(4)
    a = 1
    w%on_host => a(1:4:2)
    call c_f_pointer(omp_target_alloc(16_c_size_t, omp_get_default_device()), w%on_device, [2])
    !$omp target
    w%on_device = 5
    !$omp end target
    !$omp target
    w%on_host = w%on_host + w%on_device
    !$omp end target
    call omp_target_free(c_loc(w%on_device), omp_get_default_device())
    if (any(a /= [6, 1, 6, 1])) error stop 'pointer components'
  end subroutine

  subroutine list()
    type(node) :: head
    head = node(1, node(2, node(3)))
    !$omp target
    head%next%next%value = head%value + head%next%value + 10
    !$omp end target
    if (head%next%next%value /= 13) error stop 'a recursive type'
  end subroutine

  subroutine of_any_type(p)
    class(patch) :: p
    !$omp target enter data map(to: p)
    !$omp target
    p%v = 6
    !$omp end target
    select type (p)
    type is (fine_patch)
      if (.not. is_mapped(p%extra)) error stop 'the dynamic type'
    end select
    !$omp target exit data map(from: p)
    if (any(p%v /= 6)) error stop 'a polymorphic argument'
  end subroutine

  ! The kernel asks what a mapped object is.
  subroutine inspected(p)
    class(patch) :: p
    integer :: extras, kind
    extras = 0
    !$omp target map(extras, kind)
    kind = p%level()
    select type (p)
    type is (fine_patch)
      extras = size(p%extra)
    end select
    !$omp end target
    if (extras /= 3 .or. kind /= 2) error stop 'the dynamic type in a kernel'
  end subroutine

  integer function coarse_level(p)
    class(patch) :: p
    coarse_level = 1
  end function

  integer function fine_level(p)
    class(fine_patch) :: p
    fine_level = 2
  end function
end module

use meshes
type(fine_patch) :: fine
allocate(fine%v(2), fine%extra(3), source=0d0)
call updates()
call entered_one_by_one()
call arrays()
call pointers()
call list()
call of_any_type(fine)
call inspected(fine)
end
