# One random input of each kind: demand, an event, and the lead times of an offer, a routing and a lane.
days: 200
items: [{id: bought}, {id: made}, {id: moved}, {id: sold}, {id: delayed}]
sites: [{id: plant}, {id: depot}]
customers: [{id: shop, site: plant}]
lines: [{id: press, site: plant, hours: 8}]
stock: [{site: plant, item: moved, quantity: 100}, {site: plant, item: sold, quantity: 1000}]
offers:
  - {supplier: acme, item: bought, site: plant, unit_cost: 1, lead_time: "uniform(1, 60)"}
  - {supplier: zenith, item: delayed, site: plant, unit_cost: 1, lead_time: 1}
routings: [{item: made, line: press, hours_per_unit: 0.1, lead_time: "uniform(1, 60)"}]
lanes: [{origin: plant, destination: depot, lead_time: "uniform(1, 60)"}]
demand: [{customer: shop, item: sold, daily: "uniform(1, 100)", days: 5}]
events: [{target: zenith, effect: closed, start: "uniform(10, 90)", days: "uniform(1, 60)"}]
