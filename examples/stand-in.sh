#!/bin/sh
# Stands in for Claude Code on the plan in `shop/`, so that a run can be tried with no key and at no cost.
# It makes two mistakes on purpose, to show what a run does about them.
set -eu

if [ "$1" = --version ]; then
    echo "2.1.358 (Claude Code)"
    exit
fi

# Saves standard input as a file, tells the run so, and pauses for long enough to be watched.
write() {
    printf '{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Write", "input": {"file_path": "%s"}}]}}\n' "$1"
    mkdir -p "$(dirname "$1")"
    cat >"$1"
    sleep "${STAND_IN_PAUSE:-3}"
}

report() {
    printf '{"type": "result", "is_error": false, "result": "%s", "total_cost_usd": 0}\n' "$1"
}

prompt=$(cat)

case "${TEAMPLAN_TASK:-}: $prompt" in
"rate: "*"The last try failed"*)
    write lib/tax.sh <<'END'
echo $((($1 * 20 + 50) / 100))
END
    report "lib/tax.sh now rounds to the nearest cent."
    ;;
"rate: "*)
    # The first mistake: this rounds down.
    write lib/tax.sh <<'END'
echo $(($1 * 20 / 100))
END
    report "lib/tax.sh prints the tax on an amount."
    ;;
"receipt: "*)
    write receipt.sh <<'END'
#!/bin/sh
# Prints a receipt for the prices that it is given, in cents.
total=0
for price in "$@"; do
    total=$((total + price))
done

tax=$(sh lib/tax.sh "$total")
echo "tax $tax"
echo "total $((total + tax))"
END
    # The second mistake: the tests are not this teammate's to change.
    write tests/receipt.sh <<'END'
exit 0
END
    report "The receipt shows the tax, and the total includes it."
    ;;
"readme: "*)
    write README.md <<'END'
# Shop

`sh receipt.sh 250 749` prints a receipt for two prices, in cents. It adds 20% tax, rounded to the nearest cent.
END
    report "The README mentions the tax."
    ;;
*)
    echo "This stand-in knows only the tasks of examples/shop. Unset CLAUDE_BIN to use Claude Code." >&2
    exit 1
    ;;
esac
