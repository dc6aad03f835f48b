# An invented wholesaler of office furniture, whose orders are in every state on day 10.
format: 1
name: furniture-wholesaler
days: 45
currency: EUR
items:
  - {id: chair, price: 100, holding_cost: 0.05}
  - {id: lamp, price: 40, holding_cost: 0.02}
  - {id: table, price: 250, holding_cost: 0.1}
  - {id: cabinet, price: 125, holding_cost: 0.05}
  - {id: screen, price: 60, holding_cost: 0.02}
  - {id: shelf, price: 200, holding_cost: 0.1}
sites:
  - {id: depot}
stock:
  - {site: depot, item: chair, quantity: 220}
  - {site: depot, item: lamp, quantity: 120}
  - {site: depot, item: screen, quantity: 6}
inbound:
  - {site: depot, item: cabinet, quantity: 120, day: 4}
  - {site: depot, item: screen, quantity: 20, day: 14}
  - {site: depot, item: table, quantity: 20, day: 16}
lanes:
  - {origin: depot, destination: alder-offices, lead_time: 2, unit_cost: 3}
  - {origin: depot, destination: birch-schools, lead_time: 2, unit_cost: 3}
  - {origin: depot, destination: cedar-clinics, lead_time: 2, unit_cost: 3}
customers:
  - {id: alder-offices, passcode: K7-4417, max_early: 0}
  - {id: birch-schools, passcode: M2-9035, max_early: 0}
  - {id: cedar-clinics, passcode: T5-2268, max_early: 0}
orders:
  - {id: SO-101, customer: alder-offices, item: chair, quantity: 20, due: 20}
  - {id: SO-102, customer: alder-offices, item: chair, quantity: 10, due: 13}
  - {id: SO-103, customer: alder-offices, item: lamp, quantity: 30, due: 12}  # leaves tonight
  - {id: SO-104, customer: alder-offices, item: chair, quantity: 8, due: 11}  # under way
  - {id: SO-105, customer: alder-offices, item: cabinet, quantity: 8, due: 3}  # all cabinets arrived on day 6
  - {id: SO-106, customer: alder-offices, item: lamp, quantity: 10, due: 6}
  - {id: SO-107, customer: alder-offices, item: chair, quantity: 10, due: 22}
  - {id: SO-107, customer: alder-offices, item: lamp, quantity: 20, due: 22}
  - {id: SO-201, customer: birch-schools, item: chair, quantity: 50, due: 25}
  - {id: SO-202, customer: birch-schools, item: chair, quantity: 51, due: 26}
  - {id: SO-203, customer: birch-schools, item: table, quantity: 12, due: 12}  # tables can arrive on day 18
  - {id: SO-204, customer: birch-schools, item: cabinet, quantity: 40, due: 1}
  - {id: SO-205, customer: birch-schools, item: cabinet, quantity: 44, due: 0}
  - {id: SO-206, customer: birch-schools, item: shelf, quantity: 5, due: 15}  # no shelves are coming
  - {id: SO-301, customer: cedar-clinics, item: screen, quantity: 10, due: 8}  # 6 arrived, and 4 can on day 16
  - {id: SO-302, customer: cedar-clinics, item: cabinet, quantity: 4, due: 5}
  - {id: SO-303, customer: cedar-clinics, item: cabinet, quantity: 16, due: 0}
  - {id: SO-304, customer: cedar-clinics, item: lamp, quantity: 25, due: 24}
  - {id: SO-305, customer: cedar-clinics, item: table, quantity: 4, due: 28}
  - {id: SO-306, customer: cedar-clinics, item: chair, quantity: 15, due: 18}
