# What the loops of both models do: routines, bodies and reductions.  K is
# always the number of an iteration, which owns that element of 'out'.

routine scaled { return 3 * k + 1; } { r = 3 * k + 1 }

routine with_frame {
  int w[16];
  for (int j = 0; j < 16; j++)
    w[j] = j * k;
  return w[k % 16] + w[k % 5];
} {
  integer :: w(0:15), j
  do j = 0, 15
    w(j) = j * k
  end do
  r = w(mod(k, 16)) + w(mod(k, 5))
}

# A GPU could not give 64 KB to each of its lanes.
routine large_frame {
  volatile int w[16000];
  w[k] = k;
  w[15999 - k] = 7;
  return w[k] + w[15999 - k];
} {
  integer, volatile :: w(0:15999)
  w(k) = k
  w(15999 - k) = 7
  r = w(k) + w(15999 - k)
}

routine recurring {
  return k < 2 ? k : recurring (k - 1) + 2 * recurring (k - 2);
} {
  r = k
  if (k >= 2) r = recurring(k - 1) + 2 * recurring(k - 2)
}

routine on_stack {
  volatile int *w = (int *) __builtin_alloca ((k + 1) * sizeof (int));
  w[0] = 1;
  w[k] = k;
  return w[0] + w[k];
} {}

# This holds K KB of the device's heap of 8 MiB, for long enough that the other
# threads ask for theirs meanwhile.
routine on_heap {
  volatile int *w = (int *) malloc (k * 1000);
  int r = 0;
  for (int j = 0; j < k * 250; j += 100)
    w[j] = j % 7;
  for (int j = 0; j < k * 250; j += 100)
    r += w[j];
  free ((void *) w);
  return r;
} {
  integer :: w(k * 250), j
  do j = 1, k * 250, 100
    w(j) = mod(j, 7)
  end do
  r = sum(w(1:k * 250:100))
}

# GCC makes a table in constant memory of each of these.
routine tabled {
  switch (k % 6)
    {
    case 0: return 11;
    case 1: return 5;
    case 2: return 73;
    case 3: return 2;
    case 4: return 40;
    default: return "warpfit"[k % 7];
    }
} {
  integer, parameter :: table(0:5) = [11, 5, 73, 2, 40, 9]
  r = table(mod(k, 6))
}

# Return a value for iteration K that needs no statement.
proc any_value {k} {
    set x [cast double "src($k)"]
    switch [pick sum sum choice real libm scaled tabled] {
        sum { return "src($k) * 3 + $k + [given 5]" }
        choice { return "merge($k, 7 - src($k), mod(src($k), 3) == 0)" }
        real { return [cast int "$x * 0.5 + [cast float $k]"] }
        libm { return "nint(exp(log($x + 1))) + nint(sqrt($x * $x))" }
        scaled { return [call scaled $k] }
        tabled { return [call tabled "src($k)"] }
    }
}

# Adding shows an iteration that runs twice, as storing would not.
proc any_body {k} {
    if { [one_in 4] } {
        when "mod(src($k), 4) > 0" { add out($k) [any_value $k] }
    } else {
        add out($k) [any_value $k]
    }
}

# Each operator of a reduction: its name in C and in Fortran, if it has one
# there; its types; a first value; and how r takes in a term t, and what that
# is for iteration k.  Few terms are not the identity, so that every type holds
# every partial result exactly.
variable integers {char short int unsigned long}
variable reals {float double}
variable operators [subst -nocommands {
    {+ + {$integers $reals cfloat cdouble} 3 {r + t} {merge(1 + mod(k, 2), 0, mod(k, 61) == 0)}}
    {+ + {int long $reals} 3 {r + t} {src(k)}}
    {- - {int long $reals} 3 {r - t} {src(k)}}
    {* * {$integers $reals cfloat cdouble} 3 {r * t} {merge(2, 1, mod(k, 500) == 0)}}
    {max max {$integers $reals} 40 {max(r, t)} {src(k)}}
    {min min {$integers $reals} 60 {min(r, t)} {src(k) + 1}}
    {& iand {$integers} 127 {iand(r, t)} {merge(src(k), 127, mod(k, 700) == 30)}}
    {| ior {$integers} 64 {ior(r, t)} {merge(src(k), 0, mod(k, 700) == 30)}}
    {^ ieor {$integers} 5 {ieor(r, t)} {src(k)}}
    {&& {} {bool char int double} 1 {r && t} {k != 32}}
    {|| {} {bool char int double} 0 {r || t} {k == 32}}
    {{} .and. bool .true. {r .and. t} {k /= 32}}
    {{} .or. bool .false. {r .or. t} {k == 32}}
    {{} .eqv. bool .true. {r .eqv. t} {src(k) > 50}}
    {{} .neqv. bool .false. {r .neqv. t} {src(k) > 50}}
}]

# Declare and set a variable for any reduction, and return it as a dict.
# ALONE says that its loop has no other.
proc any_reduction {alone} {
    variable operators
    variable model
    while 1 {
        lassign [pick {*}$operators] c fortran types first update term
        set operator [either $c $fortran]
        set type [pick_type {*}$types]

        # OpenACC has no '-', and GCC crashes on its logical operators on reals,
        # and misaligns a complex float that follows another variable.
        set lacking [expr { $operator eq "-" || ($type eq "cfloat" && !$alone)
                            || ($operator in {&& ||} && $type eq "double") }]
        if { $operator ne "" && !($lacking && $model eq "openacc") } break
    }
    set name [local $type r]
    let $name $first
    return [dict create name $name type $type update $update term $term \
                clause reduction($operator:$name)]
}

proc any_reductions {} {
    set count [pick 1 1 1 2 3]
    return [lmap - [lrepeat $count {}] { any_reduction [expr { $count == 1 }] }]
}

proc members {reductions key} {
    return [lmap reduction $reductions { dict get $reduction $key }]
}

proc reduce {reductions k} {
    foreach reduction $reductions {
        dict with reduction {}
        set term [regsub -all {\mk\M} $term $k]
        set term [expr { $type eq "bool" ? "($term)" : [cast $type $term] }]
        set update [regsub -all {\mr\M} $update $name]
        let $name [string map [list @ $term] [regsub {\mt\M} $update @]]
    }
}

# Store the results of REDUCTIONS in out(PLACE) and the elements after it.
proc store {reductions {place 0}} {
    foreach reduction $reductions {
        dict with reduction {}
        if { $type eq "bool" } {
            set name "merge(1, 0, $name)"
        } elseif { $type in {cfloat cdouble} } {
            set name [either "__real__ $name" real($name)]
        }
        add out($place) [cast long $name]
        append place " + 1"
    }
}

# Emit one atomic operation of iteration K on the array TOTALS of 4.
proc any_atomic {totals type k {operation add}} {
    set total "${totals}(mod($k, 4))"
    directive atomic [maybe update]
    if { $operation eq "add" } {
        add $total [cast $type "src($k)"]
    } else {
        set term [cast $type src($k)]
        let $total [either "$total ^ $term" "ieor($total, $term)"]
    }
}

proc cleared_array {type count} {
    set array [local $type t $count]
    set loop [plain_loop 0 [expr { $count - 1 }]]
    nest [list $loop] { let ${array}([dict get $loop index]) 0 }
    return $array
}

proc store_array {array count} {
    set loop [plain_loop 0 [expr { $count - 1 }]]
    set i [dict get $loop index]
    nest [list $loop] { add out($i) [cast long ${array}($i)] }
}

# Fill the private ARRAY of 8 by the loop FILL, and use it in iteration K.
proc use_array {array fill k} {
    set j [dict get $fill index]
    nest [list $fill] { let ${array}($j) "src($k) * $j + $k" }
    add out($k) "${array}(mod(src($k), 8)) + ${array}(mod($k, 8))"
}
