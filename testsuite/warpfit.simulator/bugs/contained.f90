! In a contained procedure, GCC copies a variable into and out of every team.
program contained
  implicit none
  integer :: n, queue
  integer, allocatable :: table(:, :)
  n = 64 + command_argument_count()
  allocate(table(n, n))
  call fill(table)
  print '(i0)', table(64, 64)
contains
  subroutine fill(a)
    integer, intent(inout) :: a(n, n)
    integer :: i, j
    !$omp target teams distribute parallel do simd collapse(2) depend(inout: queue)
    do j = 1, n
      do i = 1, n
        a(i, j) = i + j + n - 64
      end do
    end do
  end subroutine
end program
