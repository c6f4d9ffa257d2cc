team_name: tax
description: Add 20% tax to the receipt, rounded to the nearest cent
workspace: private
retries: 1
max_cost: 5
verify: sh tests/receipt.sh
teammates:
  - {name: coder, exclusive_write: [lib/**, receipt.sh]}
  - {name: writer, model: haiku, exclusive_write: [README.md]}
tasks:
  - id: rate
    subject: Write lib/tax.sh, which prints the tax on an amount
    owner: coder
    verify: sh tests/tax.sh
  - id: receipt
    subject: Add the tax to the receipt
    owner: coder
    blocked_by: [rate]
    verify: sh tests/receipt.sh
  - id: readme
    subject: Document the tax
    owner: writer
