! An automatic array makes gfortran call the GPU's malloc in every iteration.
module column
  implicit none
contains
  subroutine settle(levels, total)
    !$acc routine seq
    integer, value :: levels
    real(8), intent(out) :: total
    real(8), volatile :: p(levels)
    p(levels) = 7
    total = p(levels)
  end subroutine
end module

program main
  use column
  implicit none
  integer :: i, levels
  real(8) :: total(2048)
  levels = 64 + 960 * command_argument_count()
  !$acc parallel loop gang vector num_gangs(64) copyout(total)
  do i = 1, 2048
    call settle(levels, total(i))
  end do
  print '(i0)', nint(total(1))
end program
