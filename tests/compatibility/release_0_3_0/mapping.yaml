# Still to fill in:
# - Check `start`, which must be the day of the exports, `days` and `holding_rate`.
# - `offers`: check lead times and prices, and add items that have no open purchase.
# - `demand`: only the open orders will come. Add a forecast, or `fit` one from history.

format: 1
days: 10
start: 2027-03-01
holding_rate: 0.25

items:
- file: exports/stock.csv
  columns: {id: Material}
  distinct: true
- file: exports/sales_orders.csv
  columns: {id: Material}
  distinct: true

sites:
- file: exports/stock.csv
  columns: {id: Plant}
  distinct: true

stock:
- file: exports/stock.csv
  columns: {item: Material, site: Plant, quantity: On hand}

customers:
- file: exports/sales_orders.csv
  columns: {id: Customer}
  constants: {site: '1000'}
  distinct: true

orders:
- file: exports/sales_orders.csv
  columns: {item: Material, id: Order, due: Due date, quantity: Quantity, customer: Customer}
