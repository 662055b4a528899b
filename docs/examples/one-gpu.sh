#!/bin/sh
# Give this MPI rank a GPU of its own, and run a program under warpfit.
#
# Usage: mpirun -n 4 one-gpu.sh [OPTION...] -- PROGRAM [ARG...]
set -eu

# Open MPI, MPICH and Intel MPI, and Slurm each name the rank on its node.
rank=${OMPI_COMM_WORLD_LOCAL_RANK:-${MPI_LOCALRANKID:-${SLURM_LOCALID:-0}}}
export ACC_DEVICE_NUM="$rank" OMP_DEFAULT_DEVICE="$rank"
exec warpfit run "$@"
