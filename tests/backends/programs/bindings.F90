! Sends a mapped array to itself, through one of MPI's three Fortran bindings. Without an argument,
! the update before the send is missing.
program bindings
#if defined(WITH_F08)
  use mpi_f08
#elif defined(WITH_MODULE)
  use mpi
#endif
  implicit none
#if defined(WITH_F08)
  type(MPI_Request) :: requests(1)
#else
#if !defined(WITH_MODULE)
  include 'mpif.h'
#endif
  integer :: requests(1)
#endif
  real(8), save :: edge(100) = 0, inbox(200) = 0
  integer :: error

  call MPI_Init(error)
  !$omp target data map(to: edge)
  !$omp target
  edge = 1
  !$omp end target
  !$omp target update from(edge) if(command_argument_count() > 0)
  call MPI_Irecv(inbox, 200, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Send(edge, 100, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, error)
  call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
  !$omp end target data
  call MPI_Allreduce(MPI_IN_PLACE, inbox, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  print '(I0)', nint(sum(inbox))
  call MPI_Finalize(error)
end program
