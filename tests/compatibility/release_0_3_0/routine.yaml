# Written by gpt-6.2-sol from policy.md. Read it before use.
format: 1
actions:
- number: 1
  title: Cancel an order
  steps:
  - letter: a
    do: Check the id and the passcode.
    tool: confirm_identity
    clauses:
    - '1.1'
  - letter: b
    when: they do not match
    do: Decline the identity.
    tool: reply
    clauses:
    - '1.2'
    then: end
  - letter: c
    do: Cancel the order.
    tool: cancel_order
    clauses:
    - '2.1'
  - letter: d
    do: Tell cancelled_units.
    tool: reply
    clauses:
    - '2.1'
    then: end
