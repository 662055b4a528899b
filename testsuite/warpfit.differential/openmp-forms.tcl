# The forms of OpenMP regions.  generator.tcl says how to write one.

proc omp_data {} {
    return [pick "map(to: src) map(tofrom: out)" "map(src, out)" ""]
}

proc omp_teams {} {
    return [pick "" "" "" "" num_teams([given [pick 1 2 3 7 40]]) \
                thread_limit([given [pick 1 2 3 8 12]]) \
                "num_teams([given 3]) thread_limit([given 5])"]
}

proc omp_schedule {} {
    return [pick "" "" "" "" "" schedule(static) schedule(static,[given [pick 1 3 32]]) \
                dist_schedule(static) dist_schedule(static,[given [pick 1 50]]) \
                num_threads([given [pick 1 3 8]])]
}

# Emit the directive of a region that is the nest LOOPS, with CLAUSES.  SIMD is
# "simd" or empty.
proc omp_loop {simd loops args} {
    directive target teams distribute parallel for $simd [collapse $loops] \
        [omp_teams] [omp_schedule] [omp_data] {*}$args
}

form openmp loop -copies 5 {
    set loops [any_nest [pick 1 1 1 2 3]]
    omp_loop "" $loops
    nest $loops { any_body [number $loops] }
}

form openmp simd -copies 3 {
    set loops [any_nest [pick 1 1 2 3] simd]
    omp_loop simd $loops [maybe [pick safelen(4) simdlen(8) safelen(64)]]
    nest $loops { any_body [number $loops] }
}

form openmp other_loop -copies 3 {
    set loops [any_nest [pick 1 1 2] simd]
    directive target [pick "teams loop" "teams loop" "teams distribute" \
                          "teams distribute simd" "parallel for" "parallel for simd" \
                          "parallel loop" simd \
                          "teams distribute parallel for schedule(dynamic,7)" \
                          "teams distribute parallel for schedule(guided)" \
                          "teams distribute parallel for if(parallel: [given 0] > 0)"] \
        [collapse $loops] [omp_data]
    nest $loops { any_body [number $loops] }
}

form openmp triangle -languages {c c++} {
    set outer [plain_loop 0 [given [between 0 43]]]
    set inner [plain_loop 0 [dict get $outer index]]
    directive target teams distribute parallel for collapse(2) [omp_data]
    nest [list $outer $inner] {
        any_body "([dict get $outer index] * 45 + [dict get $inner index])"
    }
}

form openmp pointer_loop -languages {c c++} {
    set count [given [any_count]]
    emit "long *base = out + zero;"
    directive target teams distribute parallel for [maybe simd] {map(base[0:2048])}
    emit "for (long *p = base; p < base + $count; p++)"
    emit "  *p += src\[p - base\];"
}

# The stride of an inner simd loop is folded into its constants.
form openmp inner_loop -copies 2 {
    lassign [set loops [any_nest 2]] outer inner
    omp_loop "" [list $outer] [private {} [list $inner]]
    nest [list $outer] {
        if { [one_in 2] } {
            directive simd
        }
        nest [list $inner] { any_body [number $loops] }
    }
}

form openmp inner_parallel -copies 2 {
    lassign [set loops [any_nest 2]] outer inner
    directive target teams distribute [omp_teams] [omp_data]
    nest [list $outer] {
        directive parallel for [maybe simd] [maybe num_threads([given 3])]
        nest [list $inner] { any_body [number $loops] }
    }
}

# A team's threads fill its array, wait, and read each other's elements.
form openmp team_array -copies 2 {
    set width [pick 5 32 33 70]
    set row [local int w $width]
    set outer [any_loop [any_count 24]]
    set first "[dict get $outer number] * $width"
    set passes {
        foreach pass {fill read} {
            set inner [plain_loop 0 [given [expr { $width - 1 }]]]
            set j [dict get $inner index]
            set nowait [expr { $pass eq "read" && $loop eq "for" ? [maybe nowait] : "" }]
            directive $loop [either $nowait ""]
            nest [list $inner] {
                if { $pass eq "fill" } {
                    let ${row}($j) "src($first + $j)"
                } else {
                    add "out($first + $j)" "${row}($width - 1 - $j)"
                }
            }
            if { [fortran] } {
                directive end $loop $nowait
            }
        }
    }
    set loop [pick for "parallel for"]
    directive target teams distribute [private $row] [omp_teams] [omp_data]
    nest [list $outer] {
        if { $loop eq "for" } { construct parallel "" $passes } else $passes
    }
}

form openmp inner_reduction {
    lassign [set loops [any_nest 2]] outer inner
    set sum [local [pick int long float double] s]
    lassign [pick {"" "parallel for"} {"parallel for" simd}] outside inside
    directive target teams distribute $outside [private $sum [list $inner]] [omp_data]
    nest [list $outer] {
        let $sum 1
        directive $inside reduction(+:$sum)
        nest [list $inner] { add $sum src([number $loops]) }
        add out([dict get $outer number]) [cast long $sum]
    }
}

form openmp reduction -copies 8 {
    set simd [pick "" "" "" "" simd simd loop]
    set reductions [any_reductions]
    set loops [any_nest [pick 1 1 2] $simd]
    set clauses [list {*}[members $reductions clause] \
                     map([join [members $reductions name] ,])]
    if { $simd eq "loop" } {
        directive target teams loop [collapse $loops] [omp_data] {*}$clauses
    } else {
        omp_loop $simd $loops {*}$clauses
    }
    nest $loops { reduce $reductions [number $loops] }
    store $reductions
}

form openmp array_reduction {
    set totals [cleared_array [pick int double] 4]
    set loops [any_nest 1]
    set k [number $loops]
    omp_loop "" $loops reduction(+:$totals) map($totals)
    nest $loops { add "${totals}(mod($k, 4))" src($k) }
    store_array $totals 4
}

form openmp atomics {
    set type [pick_type int unsigned long float double]
    set totals [cleared_array $type 4]
    set operation [expr { $type in {float double} ? "add" : [pick add xor] }]
    set loops [any_nest 1]
    omp_loop [maybe simd] $loops map($totals)
    nest $loops { any_atomic $totals $type [number $loops] $operation }
    store_array $totals 4
}

# Each iteration draws a different ticket.
form openmp capture {
    set next [local int n]
    set ticket [local int t]
    set loops [any_nest 1]
    let $next 0
    omp_loop "" $loops map($next) [private $ticket]
    nest $loops {
        construct atomic capture {
            let $ticket $next
            add $next 1
        }
        add out($ticket) "$ticket + 1"
    }
}

# A GPU has no atomics on local memory, where a private array might be put.
form openmp private_atomic {
    set totals [local int t 4]
    set loops [any_nest 1]
    set k [number $loops]
    omp_loop "" $loops [private $totals]
    nest $loops {
        let "${totals}(mod($k, 4))" $k
        any_atomic $totals int $k
        add out($k) "${totals}(mod($k, 4))"
    }
}

form openmp private_array {
    set array [local int w 8]
    set fill [plain_loop 0 7]
    set loops [any_nest 1]
    omp_loop "" $loops [private $array [list $fill]]
    nest $loops { use_array $array $fill [number $loops] }
}

form openmp calls -copies 2 {
    set loops [list [any_loop [any_count 300]]]
    set k [number $loops]
    set routine [pick with_frame large_frame recurring {*}[either on_stack {}]]
    omp_loop "" $loops
    nest $loops { add out($k) [call $routine "mod($k, 6)"] }
}

# GCC's eight threads fit in the heap, and four times as many do not.
form openmp heap {
    set loops [list [any_loop [between 32 40]]]
    directive target parallel for [omp_data]
    nest $loops { add out([number $loops]) [call on_heap [given [pick 1 320]]] }
}

# A thread's chunk is contiguous, so it may carry an index through it.
form openmp running_index {
    set next [local int n]
    set loops [any_nest [pick 1 2]]
    let $next -1
    directive target teams distribute parallel for schedule(static) \
        [collapse $loops] firstprivate($next) [omp_data]
    nest $loops {
        when "$next < 0" { let $next [number $loops] }
        add out($next) "src([number $loops]) + 1"
        add $next 1
    }
}

# Clauses bound the number of private copies, which a program can count.
form openmp counted_copies {
    set fresh [local int f]
    set copies [local int n]
    set teams [between 1 4]
    set threads [between 1 5]
    set loops [any_nest 1]
    let $fresh 1
    let $copies 0
    directive target teams distribute parallel for num_teams([given $teams]) \
        [pick thread_limit num_threads]([given $threads]) firstprivate($fresh) map($copies)
    nest $loops {
        when "$fresh == 1" {
            directive atomic
            add $copies 1
        }
        let $fresh 0
    }
    let out(0) "merge(1, 0, $copies <= $teams * $threads)"
}

form openmp lastprivate {
    set last [local [pick int double] l]
    set loops [lmap - [lrepeat [pick 1 2] {}] { any_loop [between 1 45] [fortran] }]
    let $last 0
    omp_loop [maybe simd] $loops lastprivate($last) map($last)
    nest $loops {
        let $last "src([number $loops]) + [number $loops]"
        any_body [number $loops]
    }
    add out(0) [cast long $last]
}

form openmp objects -languages c++ {
    set loops [list [any_loop [between 1 300]]]
    set k [number $loops]
    emit "object last;"
    construct target [omp_data] {
        emit "object first;"
        directive parallel for firstprivate(first)
        nest $loops { add out($k) "first.get () + $k" }
    }
    omp_loop "" $loops [pick private firstprivate](last)
    nest $loops { add out($k) "\[&\] (int k) { return last.get () + k; } ($k)" }
}

# One region asks how many threads there are, and the next counts on the answer.
routine thread_number { return omp_get_thread_num () + k; } {
  r = omp_get_thread_num() + k
}

form openmp thread_sums -judge gcc -copies 2 {
    set threads [local int n]
    set sums [cleared_array long 64]
    set loops [list [any_loop [between 100 1000]]]
    construct target "map(from: $threads)" { let $threads omp_get_max_threads() }

    set mine "${sums}(mod([pick omp_get_thread_num() [call thread_number 0]], 64))"
    set teams [maybe "teams distribute"]
    directive target $teams parallel for map($sums) [omp_data]
    nest $loops {
        if { $teams ne "" } {
            directive atomic
        }
        add $mine src([number $loops])
    }
    set loop [plain_loop 0 "min($threads, 64) - 1"]
    nest [list $loop] { add out(0) ${sums}([dict get $loop index]) }
}

form openmp sizes_seen -judge gcc -copies 2 {
    set loops [any_nest 1]
    omp_loop "" $loops
    nest $loops {
        let out([number $loops]) omp_get_[pick team_num num_teams thread_num \
                                              num_threads max_threads thread_limit]()
    }
}

form openmp serial {
    set loops [list [any_loop [any_count 100]]]
    construct target [omp_data] { nest $loops { any_body [number $loops] } }
}

# Lanes of one warp could starve each other in any of these.
form openmp exclusion {
    set loops [list [any_loop [any_count 60]]]
    set k [number $loops]
    set kind [pick critical ordered]
    if { $kind eq "ordered" } {
        directive target parallel for ordered [omp_data]
    } else {
        directive target teams distribute parallel for num_teams(1) [omp_data]
    }
    nest $loops {
        construct $kind "" {
            let out(0) [expr { $kind eq "ordered" ? "mod([cast int out(0)] * 3 + $k, 100003)"
                               : "out(0) + $k" }]
        }
    }
}

form openmp lock {
    set loops [list [any_loop [any_count 60]]]
    set lock [local lock l]
    set with [either "omp_%s_lock (&$lock);" "call omp_%s_lock($lock)"]
    construct target "[omp_data] [private $lock]" {
        emit [format $with init]
        directive parallel for
        nest $loops {
            emit [format $with set]
            add out(0) [number $loops]
            emit [format $with unset]
        }
        emit [format $with destroy]
    }
}

# Each thread of a team spins until the one before it has had its turn.
form openmp spinning {
    set turn [local int t]
    set seen [local int s]
    let $turn 0
    construct "target parallel" "num_threads(4) map($turn) [private $seen] [omp_data]" {
        let $seen -1
        emit [either "while ($seen != omp_get_thread_num ()) \{" \
                  "do while ($seen /= omp_get_thread_num())"]
        construct atomic capture {
            let $seen $turn
            add $turn [hidden 0]
        }
        emit [either \} "end do"]
        directive atomic
        add $turn 1
    }
    let out(0) "merge(1, 0, $turn > 0)"
}

form openmp tasks {
    set loops [list [any_loop [between 1 24]]]
    construct target [omp_data] {
        construct parallel "" {
            construct single "" {
                directive taskloop
                nest $loops { any_body [number $loops] }
            }
        }
    }
}

form openmp steps {
    set step [plain_loop 1 3]
    set loops [any_nest 1]
    construct "target data" "map(to: src) map(out)" {
        nest [list $step] {
            omp_loop [maybe simd] $loops
            nest $loops {
                add out([number $loops]) "[dict get $step index] * src([number $loops])"
            }
        }
    }
}
