# Text that would run, or end a quotation, if a script took it for code. Running it makes a file called `ran`.
team_name: hostile
x-text: &text "it's \"quoted\" $(touch ran) `touch ran` ${HOME} $'\\n' \\\nEND_OF_TEXT\nHELP\nEOF\ntouch ran\n'; touch ran; '\n\"); process.exit(9); // */ `${process.exit(9)}` Date.now() Math.random() import('fs') </script> {{ 7 * 7 }} {% raw %} “é” 😀 \u2028 \e[2J \x01 \r end"
description: *text
setup: "true '$(touch ran)'"
verify: "true '$(touch ran)'"
allowed_tools: ["Bash(echo '$(touch ran)' `touch ran` \"x\" \\)"]
lead: {model: opus}
max_cost: 2.5
teammates:
  - {name: writer, exclusive_write: ["it's $HOME/**"], prompt: *text, effort: low}
  - {name: grader, subagent_type: Plan}
tasks:
  - {id: "__proto__", subject: *text, description: *text, owner: writer, kind: implement, retries: 1}
  - id: "$(touch ran)'"
    subject: Grade it
    owner: grader
    kind: evaluate
    blocked_by: __proto__
    rubric: [{criterion: "Says | `it`", threshold: 0.5}]
