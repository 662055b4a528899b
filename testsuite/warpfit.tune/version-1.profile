warpfit profile 1

# Format version 1, which every later warpfit must go on reading.  Do not
# regenerate this file.

kernel main$_omp_fn$0
  code 00c0ffee12345678
  device NVIDIA A100-SXM4-40GB
  simulated yes
  asked 0 1
  first 6912 1 32
  state faster
  chosen 1728 1
  evidence 140000 100000 4
  search 21 1 0
  launches 500
  timed 6912 1 9 1260000
  timed 1728 1 6 600000
  timed 3456 1 2 240000

kernel odd\x0aname\x1b[31m\x5c"
  code ffffffffffffffff
  device NVIDIA H100 80GB HBM3
  simulated no
  asked 0 0
  first 1056 8 32
  state unsteady
  chosen 1056 8
  evidence 52000 52000 0
  search 129 0 0
  launches 4000

kernel smooth$_omp_fn$1
  code 00c0ffee12345678
  device NVIDIA A100-SXM4-40GB
  simulated yes
  asked 0 0
  first 1728 8 32
  state learning
  chosen 1728 8
  evidence 2500000 2500000 0
  search 9 2 1
  challenger 864 8
  launches 9
  timed 1728 8 4 10000000
  timed 864 8 4 8000000
  round 1728 8 2 5000000
  round 864 8 4 4000000
  paired 864 8 6 4000000
  paired 1728 8 8 5000000

end
