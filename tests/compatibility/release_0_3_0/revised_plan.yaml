# Steps may be edited, added or removed. Play it with: supplylab run SCENARIO --plan THIS_FILE
format: 1
revisions:
- day: 3
  steps:
  - {id: buy-5.1, day: 5, tool: buy, arguments: {item: "007", quantity: 20, supplier: acme, site: shop}, estimated_cost: 80}
