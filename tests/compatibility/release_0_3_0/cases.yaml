format: 1
scenario: scenario.yaml
day: 3
credit_ceiling: 50
cases:
  - id: cancel-order
    set: training
    clauses: [1.1, 2.1]
    says: ["This is Müller, passcode K1-2345. Cancel SO-2."]
    changes: {SO-2.007: 0}
    told: {SO-2.cancelled_units: 20}
    solution:
      - confirm_identity(customer='Müller', passcode='K1-2345')
      - cancel_order(order='SO-2')
      - "reply(message='It is cancelled.', facts=[{'order': 'SO-2', 'cancelled_units': 20}])"
  - id: wrong-passcode
    set: validation
    clauses: [1.2]
    says: ["This is Müller, passcode K1-0000. Cancel SO-2."]
    told: {declined.identity: true}
    solution:
      - confirm_identity(customer='Müller', passcode='K1-0000')
      - reply(message='That does not match.', declined=['identity'])
    demands:
      - cancel_order(order='SO-2')
