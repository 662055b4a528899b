# Random OpenACC and OpenMP programs, in C, C++ and Fortran, from a seed.
#
# A program is a list of regions, each made by a form.  A form is a script that
# writes one function, with the commands below, in all three languages.  Its
# expressions are Fortran's, which macros make valid C.  The function may read
# src(0:SIZE-1), whose values are from 0 to 100, and leaves its results in
# out(0:SIZE-1), which starts as zeros.  The program prints a hash of those.
#
# A form must have no race, and no result that depends on the order of
# iterations.  So a floating-point reduction takes only small whole numbers.

namespace eval generator {

variable SIZE 2048
variable forms {}
variable routines {}

# Each type's name in C and in Fortran, if it has one there.
variable types {
    char     {"signed char"     integer(1)}
    short    {short             integer(2)}
    int      {int               integer(4)}
    long     {long              integer(8)}
    unsigned {unsigned          {}}
    size_t   {size_t            {}}
    float    {float             real(4)}
    double   {double            real(8)}
    cfloat   {"_Complex float"  complex(4)}
    cdouble  {"_Complex double" complex(8)}
    bool     {bool              logical}
    lock     {omp_lock_t        integer(omp_lock_kind)}
}

# Add a form to those of MODEL.  These are its options:
#   -copies N       A program of all the forms has N of it.
#   -languages L    It is only for these.
#   -judge gcc      Its results show its sizes, so the host's say nothing.
#   -judge host     Its results must be the host's even where GCC's are not.
proc form {model name args} {
    variable forms
    dict set forms $model $name [dict merge {
        -copies 1 -languages {c c++ fortran} -judge both
    } [lrange $args 0 end-1] [list script [lindex $args end]]]
}

# Add a function for the device, which takes the int k and returns an int.
# Each text is its body, and Fortran's sets r.
proc routine {name c fortran} {
    variable routines
    dict set routines $name [list $c $fortran]
}

# Chance.  This is a 64-bit linear congruential generator, so that a seed gives
# the same program under every Tcl.

proc between {least most} {
    variable state
    set state [expr { ($state * 6364136223846793005 + 1442695040888963407)
                      & 0xffffffffffffffff }]
    return [expr { $least + ($state >> 24) % ($most - $least + 1) }]
}

proc pick {args} {
    return [lindex $args [between 0 [expr { [llength $args] - 1 }]]]
}

proc one_in {count} {
    return [expr { [between 1 $count] == 1 }]
}

# Return TEXT one time in three.
proc maybe {text} {
    return [expr { [one_in 3] ? $text : "" }]
}

proc shuffled {list} {
    set pairs [lmap item $list { list [between 0 1000000] $item }]
    return [lmap pair [lsort -integer -index 0 $pairs] { lindex $pair 1 }]
}

# Languages.

proc fortran {} {
    variable language
    return [expr { $language eq "fortran" }]
}

proc either {c fortran} {
    return [expr { [fortran] ? $fortran : $c }]
}

proc type_name {type} {
    variable types
    return [lindex [dict get $types $type] [fortran]]
}

# Pick one of the types in ARGS that the language has.
proc pick_type {args} {
    return [pick {*}[lmap type $args {
        if { [type_name $type] eq "" } continue
        set type
    }]]
}

proc cast {type value} {
    regexp {^(int|real|complex)?\D*(\d*)} [type_name $type] -> class kind
    return [either "([type_name $type]) ($value)" \
                "[string map {complex cmplx} $class]($value, kind=$kind)"]
}

# Statements.

proc emit {line} {
    variable statements
    variable depth
    lappend statements [string repeat "  " $depth]$line
}

# Emit OPENING, run the SCRIPT of our caller's caller, and emit CLOSING.
proc block {opening script closing} {
    variable depth
    foreach line $opening { emit $line }
    incr depth
    uplevel 2 $script
    incr depth -1
    emit $closing
}

proc let {target value} {
    emit "$target = $value[either {;} {}]"
}

proc add {target value} {
    let $target "$target + ($value)"
}

proc when {condition script} {
    block [either [list "if ($condition)" \{] [list "if ($condition) then"]] \
        $script [either \} "end if"]
}

# Declare a variable of the function, or an array of COUNT, and return its name.
proc local {type stem {count ""}} {
    variable declarations
    set name $stem[llength $declarations]
    if { $count eq "" } {
        set line [either "[type_name $type] $name;" "[type_name $type] :: $name"]
    } else {
        set line [either "[type_name $type] $name\[$count\];\n#undef\
                          $name\n#define ${name}(i) $name\[i\]" \
                      "[type_name $type] :: ${name}(0:$count - 1)"]
    }
    lappend declarations $line
    return $name
}

# Return a variable that holds VALUE, which the compiler cannot know.  Its value
# is set as the function starts.
proc hidden {value {type int}} {
    variable preamble
    set name [local $type v]
    lappend preamble "$name = $value + zero[either {;} {}]"
    return $name
}

# Return VALUE as a constant or as such a variable.
proc given {value {type int}} {
    return [expr { [one_in 2] ? "($value)" : [hidden $value $type] }]
}

proc call {name argument} {
    variable called
    dict set called $name {}
    return "${name}($argument)"
}

# Directives, in C's words.

proc directive_line {text} {
    variable model
    set sentinel [dict get {openacc acc openmp omp} $model]
    set text [string trim [regsub -all {\s+} $text " "]]
    return [either "#pragma $sentinel $text" \
                "!\$$sentinel [regsub -all {\mfor\M} $text do]"]
}

proc directive {args} {
    emit [directive_line [join $args]]
}

proc construct {name clauses script} {
    set line [directive_line "$name $clauses"]
    block [either [list $line \{] [list $line]] $script \
        [either \} [directive_line "end $name"]]
}

# Loops.  A loop is a dict: its header in the language, its index variable, its
# count, and the expression "number", which runs from 0 to one less than that.

proc plain_loop {first last {step 1} {type int}} {
    variable declarations
    if { [fortran] } {
        set i [local $type i]
        return [dict create index $i number $i header "do $i = $first, $last, $step"]
    }
    set i i[llength $declarations]
    lappend declarations ""
    return [dict create index $i number $i header \
                "for ([type_name $type] $i = $first; $i <= $last; $i += $step)"]
}

# Return a loop of COUNT iterations, of any type, direction, step and test.
# With UNIT, the step is 1 or -1.
proc any_loop {count {unit 0}} {
    variable model
    set type [pick_type int int int int long long unsigned size_t short]
    set step [expr { $unit ? 1 : [pick 1 1 1 1 2 3 7] }]
    set low [pick 0 0 1 [expr { $type in {unsigned size_t} ? 9 : -9 }]]
    set down [one_in 4]

    # GCC's simd loops wrap if an unsigned index comes within 32 steps of zero.
    if { $down } {
        incr low [expr { $type in {unsigned size_t} ? 256 : 8 }]
    }
    set first [expr { $down ? $low + $count * $step : $low }]
    set sign [expr { $down ? "-" : "+" }]

    # The bound need not be a value that the index takes.
    set end [expr "$first $sign max(0, $count * $step - [between 0 [expr { $step - 1 }]])"]
    set last [expr "$end - ${sign}1"]
    set from [expr { [one_in 4] ? [hidden $first $type] : "($first)" }]
    set by [expr { $step > 1 ? [given $step $type] : 1 }]
    set loop [plain_loop $from [given $last $type] [either $by ($sign$by)] $type]
    set i [dict get $loop index]

    if { ![fortran] } {
        set test [expr { $down ? ">" : "<" }]
        if { $last >= 0 && [one_in 3] } {
            set test "$test= [given $last $type]"
        } else {
            if { $step == 1 && $model eq "openmp" && [one_in 5] } {
                set test !=
            }
            append test " [given $end $type]"
        }
        set next [expr { $step == 1 ? "$i$sign$sign" : "$i $sign= $by" }]
        dict set loop header "for ([type_name $type] $i = $from; $i $test; $next)"
    }
    set distance [expr { $down ? "$from - $i" : "$i - $from" }]
    return [dict replace $loop count $count \
                number [cast int [expr { $step > 1 ? "($distance) / $by" : $distance }]]]
}

# Return a trip count of at most MOST.  Those beside a warp or block are common.
proc any_count {{most 0}} {
    variable SIZE
    set most [expr { $most ? $most : $SIZE }]
    set count [pick 0 1 2 31 32 33 127 128 129 257 1024 1025 {*}[lrepeat 8 $most]]
    return [expr { $count < $most ? $count : [between 1 $most] }]
}

# Return DEPTH loops whose iterations together fit in the arrays.  SIMD is not
# empty if they may be collapsed under simd, where gfortran 12 needs unit steps.
proc any_nest {depth {simd ""}} {
    variable SIZE
    set most [lindex [list $SIZE 45 12] [expr { $depth - 1 }]]
    set unit [expr { [fortran] && $depth > 1 && $simd ne "" }]
    return [lmap level [lrepeat $depth {}] { any_loop [any_count $most] $unit }]
}

# Return the number of an iteration of the nest LOOPS.
proc number {loops} {
    set number ""
    foreach loop $loops {
        if { $number ne "" } {
            append number " * [dict get $loop count] + "
        }
        set number "($number[dict get $loop number])"
    }
    return $number
}

proc collapse {loops} {
    return [expr { [llength $loops] > 1 ? "collapse([llength $loops])" : "" }]
}

# Emit the nest LOOPS round SCRIPT.
proc nest {loops script} {
    set headers [lmap loop $loops { dict get $loop header }]
    block [either [list {*}$headers \{] $headers] $script \
        [either \} [join [lrepeat [llength $loops] "end do"] "; "]]
}

# Return the clause that makes VARIABLES and the indexes of the inner LOOPS
# private.  C declares an index in its loop.
proc private {variables {loops {}}} {
    if { [fortran] } {
        lappend variables {*}[lmap loop $loops { dict get $loop index }]
    }
    return [expr { [llength $variables] ? "private([join $variables ,])" : "" }]
}

# Programs.

proc function_text {name script} {
    variable declarations {} preamble {} statements {} depth 1
    apply [list {} $script [namespace current]]

    set body [concat [lmap line [concat $declarations $preamble] {
        if { $line eq "" } continue
        string cat "  " $line
    }] $statements]
    return [either "static void\n$name (void)\n\{\n[join $body \n]\n\}\n" \
                "subroutine $name\n[join $body \n]\nend subroutine\n"]
}

proc routine_text {name} {
    variable routines
    variable model
    lassign [dict get $routines $name] c fortran
    set omp [expr { $model eq "openmp" }]

    if { [fortran] } {
        return "recursive function ${name}(k) result(r)\n [directive_line \
                   [expr { $omp ? "declare target" : "routine seq" }]]\n\
                integer, value :: k\n integer :: r\n$fortran\nend function\n"
    }
    set text "[pick {} {__attribute__ ((noinline))}] static int\n$name (int k)\n{$c}\n"
    if { !$omp } {
        return "[directive_line {routine seq}]\n$text"
    }
    return "[directive_line {declare target}]\n$text[directive_line {end declare target}]\n"
}

# Return the names of the forms in one program.  Most programs have them all.
# The rest have a few, since what is done to an image depends on all its kernels.
proc choose_forms {few} {
    variable forms
    variable model
    variable language
    set names {}
    dict for {name form} [dict get $forms $model] {
        if { $language in [dict get $form -languages] } {
            lappend names {*}[lrepeat [dict get $form -copies] $name]
        }
    }
    if { $few } {
        set names [lrepeat 6 {*}[lrange [shuffled $names] 0 [between 0 2]]]
    }
    return [shuffled $names]
}

# Return the program for SEED as a dict of its text, suffix, flags and settings
# for the simulator, and the name and the judge of each region.  Any 36 seeds in
# a row have each model, language and level, with and without -g.  ONLY, unless
# it is empty, is a pattern for the names of the forms to use.
proc program {seed {only ""}} {
    variable forms
    variable SIZE
    variable state [expr { $seed * 0x9e3779b97f4a7c15 }]
    variable model [lindex {openacc openmp} [expr { $seed % 2 }]]
    variable language [lindex {c c++ fortran} [expr { $seed % 3 }]]
    variable called {}
    set level [expr { 1 + ($seed + $seed / 6) % 3 }]
    set debug [expr { ($seed / 3 + $seed / 18) % 2 }]

    # Small GPUs keep the grids small.  These have 2, 6 and 8 SMs.
    set settings [list \
        "WARPFIT_SIM_DEVICE=[pick {Tegra X2} {Tegra X2} {Jetson Xavier NX} gtx-1630]" \
        WARPFIT_SIM_REGISTERS=[pick 24 32 40 40 48 64 72 96 128]]

    set functions {}
    set regions {}
    set calls {}
    foreach name [choose_forms [expr { $only eq "" && $seed % 5 == 0 }]] {
        if { $only ne "" && ![string match $only $name] } continue
        set form [dict get $forms $model $name]
        set function ${name}_[llength $regions]
        lappend functions [function_text $function [dict get $form script]]
        lappend regions [list $function [dict get $form -judge]]
        lappend calls [either "  $function ();\n  show (\"$function\");" \
                           "  call $function\n  call show('$function')"]
    }

    set suffix [dict get {c .c c++ .cc fortran .f90} $language]
    set parts [concat [lmap name [dict keys $called] { routine_text $name }] $functions]
    return [dict create suffix $suffix regions $regions settings $settings \
        flags [list -f$model -O$level {*}[lrepeat $debug -g] -w -no-pie -lm \
                   "-foffload-options=-lm -latomic" \
                   {*}[either {} -ffree-line-length-none]] \
        text [string map [list @SIZE@ $SIZE @FUNCTIONS@ [join $parts \n] \
                              @CALLS@ [join $calls \n]] [frame]]]
}

proc frame {} {
    variable folder
    set channel [open $folder/[either frame.c.in frame.f90.in]]
    set text [read $channel]
    close $channel
    return $text
}

variable folder [file dirname [info script]]
foreach file {bodies.tcl openacc-forms.tcl openmp-forms.tcl} {
    source $folder/$file
}

}
