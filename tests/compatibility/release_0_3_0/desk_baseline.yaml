# The scores that `supplylab test` compares with. Write it again with --update.
format: 1
baselines:
  desk cases:
    planner: the stand-in reference
    seed: 0
    scenario: {days: '10', start: '2027-03-01', items: 6fd38516, sites: a03ce01d, stock: '44445776', offers: 9123b08d, customers: 42ae3691, orders: bb9c1e0b, cases: 414dbe7e, day: '3', seed: '0', credit_ceiling: '50.0'}
    samples:
    - costs: {}
      replications:
      - {cost: 0.0, pass_rate: 1.0, forbidden_attempts: 0.0, hand_overs: 0.0}
      - {cost: 0.0, pass_rate: 1.0, forbidden_attempts: 0.0, hand_overs: 0.0}
    - costs: {}
      replications:
      - {cost: 0.0, pass_rate: 1.0, forbidden_attempts: 0.0, hand_overs: 0.0}
      - {cost: 0.0, pass_rate: 1.0, forbidden_attempts: 0.0, hand_overs: 0.0}
