team_name: checkout
description: Let customers pay by card and get a receipt
pattern: A
generated: [package-lock.json]
lead: {model: opus, exclusive_write: [package.json]}
teammates:
  - {name: api, role: backend-impl, exclusive_write: [src/api/**, src/types/**, migrations/**]}
  - {name: web, role: frontend-impl}
  - {name: qa, role: test-writer, exclusive_write: [tests/**, src/api/fixtures/**]}
tasks:
  - {id: types, subject: Define the order and payment types, owner: api, kind: interface, estimate: 15m}
  - {id: charge, subject: Charge the card, owner: api, kind: implement, blocked_by: types, security: true, estimate: 40m}
  - {id: receipt, subject: Send the receipt, owner: api, kind: implement, blocked_by: charge}
  - {id: cart, subject: Build the cart summary, owner: web, kind: implement, blocked_by: types}
  - {id: form, subject: Build the card form, owner: web, kind: implement, blocked_by: types, estimate: 30m}
  - {id: e2e, subject: Test a purchase from cart to receipt, owner: qa, kind: test, blocked_by: [receipt, cart, form], estimate: 25m}
