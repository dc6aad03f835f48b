# A small workshop, to be changed into your own company. `supplylab check FILE` says what is wrong or assumed.
# Every table is optional. For completion in your editor, run `supplylab schema > scenario.schema.json`,
# and make the first line of this file:  # yaml-language-server: $schema=scenario.schema.json
format: 1
days: 60              # days 0 to 59 are reported
start: 2027-03-01     # optional: the date of day 0. With it, any day below may be a date
currency: EUR

items:                # holding_cost is for one unit for one night
  - {id: lamp, price: 80, holding_cost: 0.05}
  - {id: bulb, holding_cost: 0.01}

sites:                # places that hold stock
  - {id: workshop}

stock:                # on hand on day 0
  - {site: workshop, item: lamp, quantity: 40}
  - {site: workshop, item: bulb, quantity: 200}

bom:                  # one lamp takes two bulbs
  - {item: lamp, component: bulb, quantity: 2}

offers:               # who sells what. A lead time may be a distribution, in quotes
  - {supplier: acme, item: bulb, site: workshop, lead_time: 'uniform(5, 8)', unit_cost: 6, order_cost: 30, pack_size: 20}

lines:                # hours a day
  - {id: bench, site: workshop, hours: 8}

routings:             # which line makes what
  - {item: lamp, line: bench, hours_per_unit: 0.5, unit_cost: 15}

lanes:                # from a site to another site, or to a customer
  - {origin: workshop, destination: hotel, mode: truck, lead_time: 2, shipment_cost: 60}

customers:            # late_cost is for one unit for one day. Left out, penalties are derived from the price
  - {id: hotel, late_cost: 2, shortage_cost: 80}
  - {id: shoppers, site: workshop, patience: 3}   # they collect, and give up 3 days past due

orders:               # known orders
  - {id: SO1, customer: hotel, item: lamp, quantity: 60, due: 2027-03-20}

demand:               # one more order a day, of a drawn size
  - {customer: shoppers, item: lamp, daily: poisson(8)}

rules:                # how you reorder today; `--planner current` follows these
  - {site: workshop, item: lamp, source: bench, reorder_point: 25, order_up_to: 45}
  - {site: workshop, item: bulb, source: acme, reorder_point: 180, order_up_to: 360}

# events:             # remove the # that starts each of these two lines to close the supplier for three weeks
#   - {target: acme, effect: closed, start: 2027-03-15, days: 21}
