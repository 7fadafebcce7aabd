# What both stand-ins share. A stand-in defines only the commands and options that AMD's manuals
# give, so any other is an error, and it appends each call to $STAND_IN_LOG as a line of JSON.

proc json_string {text} {
  return "\"[string map {\\ \\\\ \" \\\" \n \\n} $text]\""
}

# The fault that the test asked for in $STAND_IN_FAULT.
proc fault_is {name} {
  expr {[info exists ::env(STAND_IN_FAULT)] && $::env(STAND_IN_FAULT) eq $name}
}

proc write_file {path text} {
  file mkdir [file dirname $path]
  set channel [open $path w]
  puts $channel $text
  close $channel
}

proc require_file {path} {
  if {![file isfile $path]} {
    error "no such file: $path"
  }
}

# `syntax` lists the options, with a trailing = on those that take a value. `body` sees the dict
# `options` and the list `words`.
proc command {name syntax {body {}}} {
  proc $name args [list call $name $syntax $body]
}

proc call {name syntax body} {
  upvar args rest
  set options {}
  set words {}
  while {[llength $rest]} {
    set rest [lassign $rest word]
    if {![regexp {^--?[a-zA-Z]} $word]} {
      lappend words $word
    } elseif {"$word=" in $syntax} {
      set rest [lassign $rest value]
      dict set options $word $value
    } elseif {$word in $syntax} {
      dict set options $word 1
    } else {
      error "$name has no option $word"
    }
  }
  set pairs [lmap {option value} $options {string cat [json_string $option]: [json_string $value]}]
  set log [open $::env(STAND_IN_LOG) a]
  puts $log "\[[json_string $name], {[join $pairs ,]}, \[[join [lmap w $words {json_string $w}] ,]\]\]"
  close $log
  if {[fault_is $name]} {
    error "$name failed"
  }
  apply [list {options words} $body] $options $words
}
