#!/bin/sh
# Stands in for Claude Code. It records each call under $HOME, and finishes whatever task it is given.
if [ "$1" = --version ]; then
    echo "${STAND_IN_VERSION:-2.1.358} (Claude Code)"
    exit
fi

task=${TEAMPLAN_TASK:-lead}
echo "$task" >>"$HOME/started"
printf '%s\0' "$@" >"$HOME/$task.arguments"
cat >"$HOME/$task.prompt"

# In the saved runs, these tasks build on the work that the release left, and fail without it.
if [ -f api/index.txt ]; then
    case $task in
        page) cat api/routes.txt ui/draft.txt >ui/page.txt || exit ;;
        pay) cat ui/page.txt >api/pay.txt || exit ;;
    esac
fi
echo '{"type": "result", "is_error": false, "result": "It is done.", "total_cost_usd": 0.25}'
