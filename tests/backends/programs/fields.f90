! Without an argument, an update and an exit data are missing. With two, it ends in a data region.
module fields
  real(8), allocatable :: temperature(:)
  real(8) :: pressure(4096)
end module

program simulation
  use fields
  implicit none
  real(8) :: total
  integer :: i
  logical :: fixed

  fixed = command_argument_count() > 0
  allocate(temperature(4096))
  temperature = 0
  pressure = 0
  !$omp target enter data map(to: temperature, pressure)
  temperature = 1
  if (fixed) then
    !$omp target update to(temperature)
  end if
  total = 0
  !$omp target map(tofrom: total)
  do i = 1, 4096
    temperature(i) = 2 * temperature(i) + pressure(i)
    total = total + temperature(i)
  end do
  !$omp end target
  if (fixed) then
    !$omp target exit data map(delete: temperature, pressure)
  end if
  print '(I0)', nint(total)
  if (command_argument_count() > 1) then
    !$OMP TARGET DATA MAP(TO: pressure)
    call exit(0)
    !$OMP END TARGET DATA
  end if
end program
