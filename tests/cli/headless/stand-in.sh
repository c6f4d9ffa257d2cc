#!/bin/sh
# Stands in for Claude Code. It records each call under $HOME, then plays $HOME/parts/TASK if a test has written one.
# A part sees $try, which counts from 1, and may set $say and $cost.
#
# A teammate with a name of one letter owns the folder of that name. Its agent ends by writing a file there, named after
# the task, unless its part has called `write`, `append` or `idle`.
if [ "$1" = --version ]; then
    echo "${STAND_IN_VERSION:-2.1.358} (Claude Code)"
    exit
fi

idle() {
    default_file=
}

write() {
    idle
    mkdir -p "$(dirname "$1")" && echo "${2:-$TEAMPLAN_TASK}" >"$1"
}

append() {
    idle
    mkdir -p "$(dirname "$1")" && echo "${2:-$TEAMPLAN_TASK}" >>"$1"
}

# Waits until a shell condition holds. Only a failing test waits the whole minute.
await() {
    for _ in $(seq 1200); do
        if eval "$1"; then return; fi
        sleep 0.05
    done
    exit 1
}

# The process id of the run, whose keeper is this script's parent.
run_id() {
    ps -o ppid= -p "$PPID" | tr -d ' '
}

hang() {
    sleep 300 &
    echo "$$ $!" >"$HOME/pids.new" && mv "$HOME/pids.new" "$HOME/pids"
    wait
}

task=$(printf %s "$TEAMPLAN_TASK" | tr -c 'a-z0-9' _)
echo "$task" >>"$HOME/started"
try=$(grep -cx "$task" "$HOME/started")
cat >"$HOME/$task.$try.prompt"
printf '%s\0' "$@" >"$HOME/$task.$try.arguments"
pwd -P >"$HOME/$task.folder"

say="report of $task" cost=0.25 default_file=
case $TEAMPLAN_TEAMMATE in ?) default_file=$TEAMPLAN_TEAMMATE/$task ;; esac
# shellcheck source=/dev/null
if [ -f "$HOME/parts/$task" ]; then . "$HOME/parts/$task"; fi
if [ -n "$default_file" ]; then write "$default_file" "try $try"; fi
printf '{"type": "result", "is_error": false, "result": "%s", "total_cost_usd": %s}\n' "$say" "$cost"
