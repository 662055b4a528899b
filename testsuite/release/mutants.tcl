# Plant faults in the guard and the calculator, one at a time, and require that
# the programs of warpfit.unit notice each.  They need no toolkit.
#
# A mutant is known by its function and the line that it makes, so that the
# list of equivalent ones outlasts edits elsewhere.  MUTANTS=PATTERN in the
# environment picks those whose names match.

set top $env(top_srcdir)
set folder $env(work)/mutants
set compile [list {*}$env(CC) -std=gnu11 -w -include $env(top_builddir)/config.h \
                 -I$top/cuda-shim -I$top/plugin -I$top/testsuite/lib]
set wanted [expr { [info exists env(MUTANTS)] ? $env(MUTANTS) : "*" }]

# Each pattern's first group is replaced.  The layout puts spaces round every
# binary operator.
set replacements {
    {\s(<)\s} <=        {\s(<=)\s} <        {\s(>)\s} >=      {\s(>=)\s} >
    {\s(==)\s} !=       {\s(!=)\s} ==       {\s(&&)\s} ||     {\s(\|\|)\s} &&
    {\s(\+)\s} -        {\s(-)\s} +         {\s(\*)\s} /      {\s(/)\s} *
    {\m(wf_min)\M} MAX  {\m(wf_max)\M} wf_min
    {\m(wf_round_up)\M} UNROUNDED           {\m(wf_warps)\M} WHOLE_WARPS
    {\m(true)\M} false  {\m(false)\M} true
    {\m(if) \(} NEVER
}
set macros {
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define UNROUNDED(value, unit) (value)
#define WHOLE_WARPS(threads) ((threads) / 32)
#define NEVER(condition) if (0)
}

proc read_file {name} {
    set channel [open $name]
    set text [read $channel]
    close $channel
    return $text
}

# Return SOURCE with spaces for all that is not in the body of a function.
proc bodies_only {source} {
    foreach range [regexp -all -inline -indices {/\*.*?\*/} $source] {
        set source [string replace $source {*}$range \
                        [blanks [string range $source {*}$range]]]
    }
    set inside 0
    return [join [lmap line [split $source \n] {
        set inside [expr { $line eq "\{" || ($inside && $line ne "\}") }]
        if { $inside } { set line } else { blanks $line }
    }] \n]
}

proc blanks {text} {
    return [regsub -all {[^\n]} $text " "]
}

# Return the range of each match of PATTERN's first group in TEXT.
proc ranges {pattern text} {
    return [lmap {whole group} [regexp -all -inline -indices $pattern $text] {
        set group
    }]
}

# Return the name and the text of SOURCE with NEW in place of RANGE.
proc mutant {source range new} {
    set before [string range $source 0 [lindex $range 0]-1]
    set after [string range $source [lindex $range 1]+1 end]
    set function [lindex [regexp -all -inline -line {^(\w+) \(} $before] end]
    set line [lindex [split $before \n] end]$new[lindex [split $after \n] 0]

    if { $new eq ";" } {
        set line "without [string range $source {*}$range]"
    }
    return [list [regsub -all {\s+} "$function: $line" " "] $before$new$after]
}

proc mutants {source} {
    set code [bodies_only $source]
    set all {}

    foreach {pattern new} $::replacements {
        foreach range [ranges $pattern $code] {
            lappend all [mutant $source $range $new]
        }
    }

    # A constant is one too large.
    foreach range [ranges {\m(\d+)u?\M} $code] {
        set value [string range $source {*}$range]
        lappend all [mutant $source $range [incr value]]
    }

    # An assignment, a call or a break is dropped.
    set start {(?!if |for |while |return )[*a-z][][\w>.-]*(?:\s+[&|]?= | \(|--)}
    set statement "\\n +($start\[^;\{\]*;|break;)"
    foreach range [ranges $statement $code] {
        if { ![regexp {,\s*$} [string range $code 0 [lindex $range 0]-1]] } {
            lappend all [mutant $source $range ";"]
        }
    }
    return $all
}

# Return whether TEST passes when linked with OBJECT in place of the library's.
# It is cut short by its first failure, or by a loop that does not end.
proc passes {test object} {
    exec {*}$::env(CC) -s -o $::folder/test $::folder/$test.o $object \
        $::env(top_builddir)/plugin/.libs/libcore.a {*}$::env(LIBS) -lm
    return [expr { ![catch {
        exec sh -c {ulimit -c 0 && ulimit -t 2 && exec "$@"} sh \
            $::folder/test $::top/testsuite/data \
            | sed -n {/^FAIL/q1} 2> /dev/null
    }] }]
}

# Return "survives", "dies" or "does not compile" for the source TEXT.
proc fate {text tests} {
    if { [catch { exec {*}$::compile -pipe -c -o $::folder/mutant.o -x c - \
                      << $::macros$text }] } {
        return "does not compile"
    }
    foreach test $tests {
        if { ![passes $test $::folder/mutant.o] } {
            return dies
        }
    }
    return survives
}

proc verdict {right name} {
    puts "[expr { $right ? "PASS" : "FAIL" }]: $name"
    incr ::failures [expr { !$right }]
}

file mkdir $folder
set tests [lmap source [lsort [glob $top/testsuite/warpfit.unit/*.c]] {
    set test [file rootname [file tail $source]]
    exec {*}$compile -O1 -c -o $folder/$test.o $source
    set test
}]
set listed [regexp -all -inline -line {^\w+: .*} \
                [read_file $top/testsuite/release/equivalent-mutants.txt]]
set unseen $listed
set failures 0

foreach file {plugin/launch/guard.c plugin/occupancy/calculator.c} {
    set source [read_file $top/$file]
    set own [file rootname [file tail $file]]
    set order [list $own {*}[lsearch -all -inline -not -exact $tests $own]]
    set counts {dies 0 survives 0}

    verdict [expr { [fate $source $order] eq "survives" }] \
        "$file passes with no fault"
    foreach mutant [mutants $source] {
        lassign $mutant name text
        set unseen [lsearch -all -inline -not -exact $unseen $name]
        if { ![string match $wanted $name] } continue

        set fate [fate $text $order]
        dict incr counts $fate
        if { $name in $listed } {
            verdict [expr { $fate eq "survives" }] "changes nothing: $name"
        } else {
            verdict [expr { $fate eq "dies" }] "is noticed: $name"
        }
    }
    puts "$file: [dict get $counts dies] mutants noticed,\
          [dict get $counts survives] not"
}
foreach name $unseen {
    verdict 0 "is still a mutant: $name"
}
exit [expr { $failures != 0 }]
