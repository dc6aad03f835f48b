format: 1
days: 10
name: lamps
start: '2027-03-01'
items:
- {id: '007', price: 10.0, holding_cost: 0.1, late_cost: 2.0, shortage_cost: 20.0}
sites:
- {id: shop}
stock:
- {site: shop, item: '007', quantity: 10.0}
offers:
- {supplier: acme, item: '007', site: shop, lead_time: 2, unit_cost: 4.0}
customers:
- {id: Müller, site: shop, passcode: K1-2345}
orders:
- {id: SO-1, customer: Müller, item: '007', quantity: 10.0, due: 1}
- {id: SO-2, customer: Müller, item: '007', quantity: 20.0, placed: 2, due: 7}
