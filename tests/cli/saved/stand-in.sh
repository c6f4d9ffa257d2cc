#!/bin/sh
# Stands in for Claude Code. It records each call in $HOME/calls, and finishes whatever task it is given.
if [ "$1" = --version ]; then
    echo "${STAND_IN_VERSION:-2.1.358} (Claude Code)"
    exit
fi
set -e

task=${TEAMPLAN_TASK:-lead}
calls=$HOME/calls
echo "$task" >>"$calls/started"
printf '%s\0' "$@" >"$calls/$task.arguments"
cat >"$calls/$task.prompt"
if [ -f ".agents/$TEAMPLAN_TEAMMATE.md" ]; then
    cat ".agents/$TEAMPLAN_TEAMMATE.md" >"$calls/$task.journal"
fi

write_in() {
    mkdir -p "$1"
    echo "$task" >"$1/$task.txt"
}

report='It is done.'
if [ -f api/index.txt ]; then
    # In the saved runs, each task builds on the work that the release left, and fails without it.
    case $task in
        page) cat api/routes.txt ui/draft.txt >ui/page.txt ;;
        pay) cat ui/page.txt >api/pay.txt ;;
        guide) cat docs/draft.txt >docs/guide.txt ;;
        prices)
            cat db/draft.txt >db/prices.txt
            echo 'the setting of prices' >>shop.conf
            ;;
        grade) report='{\"score\": 1, \"per_criterion\": {\"It is clear\": 1}, \"blockers\": [], \"recommendation\": \"Merge it.\"}' ;;
    esac
else
    case $task in
        routes | backend) write_in src/api ;;
        types) write_in src/types ;;
        page) write_in src/ui ;;
        frontend) write_in src/components ;;
        guide) write_in docs ;;
    esac
fi
printf '{"type": "result", "is_error": false, "result": "%s", "total_cost_usd": 0.25}\n' "$report"
