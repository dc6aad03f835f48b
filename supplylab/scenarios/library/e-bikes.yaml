# A maker of electric bikes in a normal quarter. It welds frames, buys motors and batteries from overseas or,
# dearer, nearby, and sells to dealers and online from one warehouse, on min/max reorder rules.
days: 91
start: 2027-03-01
currency: EUR
items:
  - {id: city-bike, price: 1500, holding_cost: 0.6}
  - {id: cargo-bike, price: 2600, holding_cost: 1}
  - {id: frame, holding_cost: 0.1}
  - {id: tube-set, holding_cost: 0.05}
  - {id: motor, holding_cost: 0.15}
  - {id: battery, holding_cost: 0.2}
sites:
  - {id: plant}
  - {id: warehouse}
stock:
  - {site: warehouse, item: city-bike, quantity: 100}
  - {site: warehouse, item: cargo-bike, quantity: 35}
  - {site: plant, item: city-bike, quantity: 30}
  - {site: plant, item: cargo-bike, quantity: 10}
  - {site: plant, item: frame, quantity: 80}
  - {site: plant, item: tube-set, quantity: 220}
  - {site: plant, item: motor, quantity: 240}
  - {site: plant, item: battery, quantity: 300}
inbound:
  - {site: plant, item: motor, quantity: 140, day: 6, source: overseas-motors}
  - {site: plant, item: motor, quantity: 140, day: 13, source: overseas-motors}
  - {site: plant, item: battery, quantity: 170, day: 5, source: overseas-cells}
  - {site: plant, item: battery, quantity: 170, day: 12, source: overseas-cells}
bom:
  - {item: city-bike, component: frame}
  - {item: city-bike, component: motor}
  - {item: city-bike, component: battery}
  - {item: cargo-bike, component: frame}
  - {item: cargo-bike, component: motor}
  - {item: cargo-bike, component: battery, quantity: 2}
  - {item: frame, component: tube-set}
offers:
  - {supplier: overseas-motors, item: motor, site: plant, lead_time: 18, unit_cost: 210, order_cost: 150, pack_size: 20}
  - {supplier: local-motors, item: motor, site: plant, lead_time: 3, unit_cost: 265, weekly_capacity: 100}
  - {supplier: overseas-cells, item: battery, site: plant, lead_time: 16, unit_cost: 280, order_cost: 200, pack_size: 10}
  - {supplier: local-cells, item: battery, site: plant, lead_time: 4, unit_cost: 335, weekly_capacity: 120}
  - {supplier: tube-mill, item: tube-set, site: plant, lead_time: 'uniform(4, 6)', unit_cost: 70, order_cost: 60}
lines:
  - {id: welding, site: plant, hours: 8}
  - {id: assembly, site: plant, hours: 16, daily_setup: true}
routings:
  - {item: frame, line: welding, hours_per_unit: 0.25, unit_cost: 45, lead_time: 1}
  - {item: city-bike, line: assembly, hours_per_unit: 0.5, setup_hours: 0.5, setup_cost: 30, unit_cost: 190}
  - {item: cargo-bike, line: assembly, hours_per_unit: 0.8, setup_hours: 1, setup_cost: 50, unit_cost: 380}
lanes:
  - {origin: plant, destination: warehouse, mode: truck, lead_time: 2, unit_cost: 9}
  - {origin: plant, destination: warehouse, mode: courier, lead_time: 1, unit_cost: 35}
customers:
  - {id: dealers, site: warehouse, late_cost: 15, shortage_cost: 1900, patience: 21}
  - {id: web-shop, site: warehouse, late_cost: 10, shortage_cost: 1900, patience: 4, priority: 2}
demand:
  - {customer: dealers, item: city-bike, daily: 'gamma(10, 5)', due_in: 3}
  - {customer: dealers, item: cargo-bike, daily: poisson(3), due_in: 3}
  - {customer: web-shop, item: city-bike, daily: poisson(6)}
  - {customer: web-shop, item: cargo-bike, daily: poisson(1)}
risks:
  - {target: overseas-motors, effect: closed, probability: 0.2, start: 'uniform(10, 60)', days: 'uniform(14, 28)'}
rules:
  - {site: warehouse, item: city-bike, source: plant, reorder_point: 80, order_up_to: 100}
  - {site: warehouse, item: cargo-bike, source: plant, reorder_point: 25, order_up_to: 35}
  - {site: plant, item: city-bike, source: assembly, reorder_point: 15, order_up_to: 35}
  - {site: plant, item: cargo-bike, source: assembly, reorder_point: 3, order_up_to: 12}
  - {site: plant, item: frame, source: welding, reorder_point: 50, order_up_to: 80}
  - {site: plant, item: tube-set, source: tube-mill, reorder_point: 170, order_up_to: 350}
  - {site: plant, item: motor, source: overseas-motors, reorder_point: 450, order_up_to: 590}
  - {site: plant, item: battery, source: overseas-cells, reorder_point: 490, order_up_to: 660}
