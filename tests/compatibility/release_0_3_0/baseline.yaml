# The scores that `supplylab test` compares with. Write it again with --update.
format: 1
baselines:
  lamps:
    planner: mrp
    seed: 0
    scenario: {days: '10', start: '2027-03-01', items: 6fd38516, sites: a03ce01d, stock: '44445776', offers: 9123b08d, customers: 42ae3691, orders: bb9c1e0b}
    samples:
    - costs: {purchase: 80.0, stock_change: 40.0}
      replications:
      - {fill_rate: 1.0, otif: 1.0, cost: 120.0, lateness: 0.0}
