# Steps may be edited, added or removed. Play it with: supplylab run SCENARIO --plan THIS_FILE
format: 1
steps:
- {id: make-0.1, day: 0, tool: make, arguments: {item: X200, quantity: 10, line: assembly}, estimated_cost: 100}
- {id: buy-0.1, day: 0, tool: buy, arguments: {item: COMP_X200, quantity: 150, supplier: SUPP1001, site: plant}, estimated_cost: 6100}
- {id: make-1.1, day: 1, tool: make, arguments: {item: X200, quantity: 20, line: assembly}, estimated_cost: 200}
- {id: make-2.1, day: 2, tool: make, arguments: {item: X200, quantity: 20, line: assembly}, estimated_cost: 200}
- {id: make-3.1, day: 3, tool: make, arguments: {item: X200, quantity: 20, line: assembly}, estimated_cost: 200}
- {id: make-4.1, day: 4, tool: make, arguments: {item: X200, quantity: 20, line: assembly}, estimated_cost: 200}
- {id: make-7.1, day: 7, tool: make, arguments: {item: X200, quantity: 30, line: assembly}, estimated_cost: 300}
- {id: make-8.1, day: 8, tool: make, arguments: {item: X200, quantity: 30, line: assembly}, estimated_cost: 300}
- {id: ship-8.1, day: 8, tool: ship, arguments: {order: ORD3001, item: X200, quantity: 200, site: plant, mode: express}, estimated_cost: 1500}
note: "auto chose optimizer, as the scenario is small enough to optimise (rehearsed cost: optimizer 11,728, mrp 11,728, current 27,500). The plan is optimal for what is known on the first day."
