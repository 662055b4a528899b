! A reduction over an allocatable array, for OpenACC or OpenMP.

program total
  implicit none
  integer, allocatable :: values(:)
  integer :: i, s

  allocate (values(1000), source=3)
  s = 0
  !$acc parallel loop gang worker vector copyin(values) reduction(+:s)
  !$omp target teams distribute parallel do map(to:values) reduction(+:s)
  do i = 1, 1000
    s = s + values(i)
  end do
  if (s /= 3000) stop 3
  print '(a)', 'right'
end program
