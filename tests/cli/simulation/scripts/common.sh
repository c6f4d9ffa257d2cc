#!/bin/sh
# What the simulation's scripts share. $PLAY is the folder in which they take orders and leave evidence.

# Saves each line of each file of this folder, as ./PATH:LINE. Only a whole snapshot ends with "complete".
snapshot() {
    {
        grep -r '' . --exclude=.git --exclude-dir=.git
        if [ $? -le 1 ]; then echo complete; fi
    } >"$1"
}

# ends_with FILE WORD: whether that is the last word of the file's one line.
ends_with() {
    [ -f "$1" ] && read -r text <"$1" && [ "${text##* }" = "$2" ]
}

# Counts one step of the run, and succeeds at the one that $MISHAP is to strike. The arguments are git's, if it is git.
# shellcheck disable=SC2120
is_mishap_due() {
    steps=$PLAY/steps/$RUN_NUMBER
    if [ -z "$MISHAP" ] || [ -e "$steps.struck" ]; then return 1; fi
    case $* in *"$MISHAP_COMMAND"*) ;; *) return 1 ;; esac

    echo >>"$steps"
    count=0
    while read -r _; do count=$((count + 1)); done <"$steps"
    [ "$count" -ge "$MISHAP_STEP" ] && mkdir "$steps.struck" 2>/dev/null
}

# The part of a mishap that befalls the run itself.
strike_run() {
    case $MISHAP in
    KillRun | KillRunAndGit) kill -s KILL "$RUN_ID" ;;
    StopRun) kill -s TERM "$RUN_ID" ;;
    FullDisk) prlimit --pid "$RUN_ID" --fsize=0: ;;
    esac
}

# shellcheck disable=SC2119
step() {
    if is_mishap_due; then strike_run; fi
}

# A full disk is for teamplan and its git. The evidence must still be written.
lift_file_limit() {
    if [ "$MISHAP" = FullDisk ]; then prlimit --pid $$ --fsize=unlimited:; fi
}
