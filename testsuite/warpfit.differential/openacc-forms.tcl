# The forms of OpenACC regions.  generator.tcl says how to write one.

proc acc_data {} {
    return [pick "copyin(src) copy(out)" "copy(src, out)" ""]
}

# Return clauses for the sizes of LEVELS.  No block has over 256 threads, so
# that GCC's plugin can launch it whatever its registers.
proc acc_sizes {levels} {
    set clauses [maybe num_gangs([given [pick 1 2 3 5 7 33 130]])]
    if { "worker" in $levels && [one_in 2] } {
        lappend clauses num_workers([given [pick 1 2 3 4]])
        if { "vector" in $levels } {
            lappend clauses [maybe vector_length(64)]
        }
    } elseif { $levels eq "gang vector" } {
        lappend clauses [maybe vector_length([pick 32 64 128])]
    }
    return [join $clauses]
}

# Emit the directive of a region that is one loop, with CLAUSES.
proc acc_loop {loops args} {
    set levels [pick "" "" "" gang "gang vector" "gang worker" "gang worker vector"]
    directive parallel loop $levels [collapse $loops] [acc_sizes $levels] \
        [acc_data] {*}$args
}

form openacc loop -copies 6 {
    set loops [any_nest [pick 1 1 1 2 3]]
    acc_loop $loops
    nest $loops { any_body [number $loops] }
}

form openacc other_loop -copies 2 {
    set loops [any_nest 1]
    directive [pick "kernels loop independent" "serial loop" "parallel loop seq" \
                   "parallel loop vector" "parallel loop worker" \
                   "parallel loop gang(static:[pick 1 3 *]) [maybe vector]"] [acc_data]
    nest $loops { any_body [number $loops] }
}

form openacc tiled {
    set loops [lmap count [list [between 1 45] [between 1 45]] {
        dict replace [plain_loop 0 [given [expr { $count - 1 }]]] count $count
    }]
    directive parallel loop tile([pick 2 4 *],[pick 4 8 *]) [acc_data]
    nest $loops { let out([number $loops]) [any_value [number $loops]] }
}

form openacc nested -copies 3 {
    lassign [pick {gang vector} {gang worker} {"gang worker" vector} {{} {}} \
                 {gang "worker vector"} {"gang vector" seq}] outside inside
    lassign [set loops [any_nest 2]] outer inner
    directive parallel loop $outside [acc_sizes $outside] [acc_data]
    nest [list $outer] {
        directive loop $inside
        nest [list $inner] { any_body [number $loops] }
    }
}

# Each loop has its own half of the array, since gangs do not wait.
form openacc two_loops {
    construct parallel "[acc_sizes gang] [acc_data]" {
        foreach half {0 1024} {
            set loops [list [any_loop [any_count 1024]]]
            directive loop gang [maybe vector]
            nest $loops { any_body "([number $loops] + $half)" }
        }
    }
}

form openacc reduction -copies 8 {
    set reductions [any_reductions]
    set loops [any_nest [pick 1 1 2]]
    acc_loop $loops {*}[members $reductions clause] \
        copy([join [members $reductions name] ,])
    nest $loops { reduce $reductions [number $loops] }
    store $reductions
}

form openacc inner_reduction -copies 2 {
    lassign [set loops [any_nest 2]] outer inner
    set sum [local [pick int long float double] s]
    directive parallel loop gang [acc_sizes gang] [private $sum] [acc_data]
    nest [list $outer] {
        let $sum 1
        directive loop [pick vector worker "worker vector"] reduction(+:$sum)
        nest [list $inner] { add $sum src([number $loops]) }
        add out([dict get $outer number]) [cast long $sum]
    }
}

# The gangs of a clause are kept exactly, even where they do not fill a block.
form openacc counted_gangs -judge gcc -copies 2 {
    set count [local int n]
    set loops [any_nest 1]
    let $count 0
    construct parallel "num_gangs([given [pick 1 2 3 5 6 7 9 131]])\
                        reduction(+:$count) copy($count) [acc_data]" {
        add $count 1
        directive loop gang [maybe vector]
        nest $loops { any_body [number $loops] }
    }
    add out(0) $count
}

# A gang finds its own number and the count of gangs, through a callee or not.
routine gang_in_range {
  return k + (__builtin_goacc_parlevel_id (0) < __builtin_goacc_parlevel_size (0))
         + (__builtin_goacc_parlevel_id (1) == 0);
} {}

form openacc gang_numbers -languages {c c++} {
    set loops [any_nest 1]
    set k [number $loops]
    directive parallel loop gang vector [acc_sizes gang] [acc_data]
    nest $loops {
        add out($k) [pick [call gang_in_range $k] \
            "__builtin_goacc_parlevel_id (0) < __builtin_goacc_parlevel_size (0)"]
    }
}

form openacc gang_private {
    set row [local int w 32]
    set outer [any_loop [any_count 64]]
    set first [dict get $outer number]
    directive parallel loop gang [private $row] [acc_sizes gang] [acc_data]
    nest [list $outer] {
        foreach pass {fill read} {
            set inner [plain_loop 0 31]
            set j [dict get $inner index]
            directive loop vector
            nest [list $inner] {
                if { $pass eq "fill" } {
                    let ${row}($j) "src($first + $j)"
                } else {
                    add "out($first * 32 + $j)" "${row}(31 - $j)"
                }
            }
        }
    }
}

form openacc private_array {
    set array [local int w 8]
    set fill [plain_loop 0 7]
    set loops [any_nest 1]
    directive parallel loop gang vector [private $array [list $fill]] [acc_data]
    nest $loops { use_array $array $fill [number $loops] }
}

form openacc calls -copies 2 {
    set loops [list [any_loop [any_count 300]]]
    set k [number $loops]
    acc_loop $loops
    nest $loops { add out($k) [call [pick with_frame recurring] "mod($k, 6)"] }
}

form openacc heap {
    set loops [list [any_loop [any_count 40]]]
    directive parallel loop gang [acc_data]
    nest $loops { add out([number $loops]) [call on_heap [given [pick 1 20]]] }
}

form openacc atomics -copies 2 {
    set type [pick_type int unsigned long float double]
    set totals [cleared_array $type 4]
    set operation [expr { $type in {float double} ? "add" : [pick add xor] }]
    set loops [any_nest 1]
    acc_loop $loops copy($totals)
    nest $loops { any_atomic $totals $type [number $loops] $operation }
    store_array $totals 4
}

# Each iteration draws a different ticket.
form openacc capture {
    set next [local int n]
    set ticket [local int t]
    set loops [any_nest 1]
    let $next 0
    directive parallel loop gang vector copy($next) [private $ticket] [acc_data]
    nest $loops {
        construct atomic capture {
            let $ticket $next
            add $next 1
        }
        add out($ticket) "$ticket + 1"
    }
}

# Steps on data that stays, in a queue or not, with a bound that a kernel sets.
form openacc steps {
    set bound [hidden 0]
    set queue [maybe async([between 1 3])]
    set step [plain_loop 1 3]
    set loop [plain_loop 0 $bound]
    set i [dict get $loop index]
    construct data "copyin(src, $bound) copy(out)" {
        nest [list $step] {
            construct serial "present($bound) $queue" { add $bound [between 1 600] }
            construct parallel "present(src, out, $bound) $queue" {
                directive loop
                nest [list $loop] { any_body $i }
            }
        }
        directive wait
    }
}

# Emit a loop that counts its iterations, under CLAUSES.  Its range is so near
# to 2^31 that GCC's arithmetic holds for THREADS threads and for few more.
proc near_overflow {threads clauses} {
    set step [between 50000 150000]
    set last [expr { 2**31 - 2 - $step * $threads }]
    set count [local int n]
    let $count 0
    set loop [plain_loop 0 [given $last] [given $step]]
    directive parallel loop $clauses reduction(+:$count) copy($count)
    nest [list $loop] { add $count 1 }
    let out(0) $count
}

form openacc large_step -copies 2 -judge host {
    set gangs [pick 2 2 4 6]
    near_overflow [expr { $gangs * 32 * [between 2 32] }] \
        "gang worker vector num_gangs([given $gangs])"
}

form openacc large_step_open -judge host {
    near_overflow [between 64 8000] [pick "" "gang worker vector" "gang worker"]
}
