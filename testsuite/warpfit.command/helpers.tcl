# Ways to state what the command must answer.  In each, ARGS are its arguments,
# after any NAME=VALUE settings.

set command_data $top_srcdir/testsuite/warpfit.command/data

proc command_run {args} {
    set settings {}
    while { [regexp {^[A-Z_]+=} [lindex $args 0]] } {
        set args [lassign $args setting]
        lappend settings $setting
    }
    return [run_program {*}$settings $::warpfit {*}$args]
}

# Return whether PROGRAM is installed.  If not, say so for the test NAME.
proc command_needs {program name} {
    if { [auto_execok $program] eq "" } {
        unsupported "$name: $program is not installed"
        return 0
    }
    return 1
}

# The command exits with STATUS, and its output and messages together match
# PATTERN once folded lines are joined.
proc command_says {name status pattern args} {
    lassign [command_run {*}$args] got output errors
    set text [regsub -all {\s+} "$output $errors" " "]
    check $name {$got == $status && [regexp -- $pattern $text]}
}

# It exits with 2, no result, and a message that matches CAUSE.
proc command_refuses {name cause args} {
    lassign [command_run {*}$args] status output errors
    check $name {$status == 2 && $output eq "" && [regexp -- $cause $errors]}
}

# With --json it exits with STATUS and gives one object, of which the jq
# expression FILTER is true.
proc command_json {name status filter args} {
    if { ![command_needs jq $name] } return
    lassign [command_run {*}$args --json] got output
    lassign [run_program jq --slurp \
                 "def near(x): (. - x | fabs) <= 1e-3 * x;
                  length == 1 and (.\[0\] | .version == 1 and ($filter))" \
                 [write_file $::tmpdir/result.json $output]] - verdict
    check $name {$got == $status && $verdict eq "true"}
}

# Return a ptxas log, in the file NAME, of the kernels in ARGS.  Each is a list
# of a name, an architecture, registers and perhaps bytes of shared memory.
proc command_log {name args} {
    set channel [open $::tmpdir/$name wb]
    foreach kernel $args {
        lassign [list {*}$kernel 0] kernel arch registers shared
        puts $channel "ptxas info    : Compiling entry function '$kernel' for\
                       '$arch'"
        puts $channel "ptxas info    : Used $registers registers,\
                       $shared bytes smem"
    }
    close $channel
    return $::tmpdir/$name
}

# Return all that the program ARGS, after any settings, writes to a terminal.
proc on_terminal {args} {
    set text ""
    set timeout 60
    spawn -noecho env TERM=xterm {*}$args
    expect -re {.+} { append text $expect_out(buffer); exp_continue } eof
    wait
    return $text
}

# Return the rows of the table NAME in the source tree, as dicts.
proc command_table {name} {
    set lines [split [read_file $::top_srcdir/$name] \n]
    set keys [split [lindex $lines 0] \t]
    return [lmap line [lrange $lines 1 end] {
        concat {*}[lmap key $keys value [split $line \t] { list $key $value }]
    }]
}

# Return the long options that COMMAND accepts.
proc command_options {command} {
    set usage [lindex [warpfit_run $command --usage] 1]
    return [lsort [lmap {- option} [regexp -all -inline {\[(--[\w-]+)} $usage] {
        set option
    }]]
}
