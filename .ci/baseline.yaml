# The scores that `supplylab test` compares with. Write it again with --update.
format: 1
baselines:
  demand-surge:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '91', start: '2027-03-01', currency: EUR, items: 3678a4ad, sites: 0f0c4ff8, stock: 9b6753cb, bom: 290047f4, offers: 70430d86, lines: 95f4177c, routings: d4797964, lanes: 3a9c3d8e, customers: 5fa32f3f, demand: 32b307cb, events: 4cc203d5, risks: 826a4440, rules: b680936c, inbound: 6604a62a}
    samples:
    - costs: {purchase: 1150142.0, ordering: 3480.0, production: 511776.0, setup: 2676.0, transport: 17628.8, holding: 13869.67, lateness: 345.0, shortage: 760.0, stock_change: 109292.0}
      replications:
      - {fill_rate: 0.999494, otif: 0.996845, cost: 1784014.55, lateness: 0.000506}
      - {fill_rate: 0.972855, otif: 0.931464, cost: 1869673.8, lateness: 0.059137}
      - {fill_rate: 0.996488, otif: 0.987302, cost: 1808512.65, lateness: 0.006021}
      - {fill_rate: 0.997961, otif: 0.987654, cost: 1806042.6, lateness: 0.002548}
      - {fill_rate: 1.0, otif: 1.0, cost: 1781603.75, lateness: 0.0}
  e-bikes:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '91', start: '2027-03-01', currency: EUR, items: 3678a4ad, sites: 0f0c4ff8, stock: 9b6753cb, bom: 290047f4, offers: 70430d86, lines: 95f4177c, routings: d4797964, lanes: 3a9c3d8e, customers: 5fa32f3f, demand: 32b307cb, risks: 826a4440, rules: b680936c, inbound: 6604a62a}
    samples:
    - costs: {purchase: 971600.0, ordering: 3232.0, production: 449378.0, setup: 2380.0, transport: 15255.0, holding: 12795.29, lateness: 12.0, stock_change: 140063.0}
      replications:
      - {fill_rate: 0.998829, otif: 0.996845, cost: 1567039.65, lateness: 0.001171}
      - {fill_rate: 0.997753, otif: 0.996885, cost: 1638075.45, lateness: 0.002247}
      - {fill_rate: 1.0, otif: 1.0, cost: 1601271.0, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 1595758.4, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 1571431.95, lateness: 0.0}
  line-breakdown:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '91', start: '2027-03-01', currency: EUR, items: 3678a4ad, sites: 0f0c4ff8, stock: 9b6753cb, bom: 290047f4, offers: 70430d86, lines: 95f4177c, routings: d4797964, lanes: 3a9c3d8e, customers: 5fa32f3f, demand: 32b307cb, events: 744688b2, risks: 0d9b635a, rules: b680936c, inbound: 6604a62a}
    samples:
    - costs: {purchase: 991004.0, ordering: 3260.0, production: 449485.0, setup: 2320.0, transport: 15258.6, holding: 14165.58, lateness: 20.0, stock_change: 120552.0}
      replications:
      - {fill_rate: 0.998244, otif: 0.996845, cost: 1568389.2, lateness: 0.001756}
      - {fill_rate: 0.997191, otif: 0.996885, cost: 1639316.15, lateness: 0.002809}
      - {fill_rate: 0.999424, otif: 0.996825, cost: 1602367.2, lateness: 0.000576}
      - {fill_rate: 0.999413, otif: 0.996914, cost: 1597476.75, lateness: 0.000587}
      - {fill_rate: 1.0, otif: 1.0, cost: 1572776.6, lateness: 0.0}
  port-delay:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '91', start: '2027-03-01', currency: EUR, items: 3678a4ad, sites: 0f0c4ff8, stock: 9b6753cb, bom: 290047f4, offers: 70430d86, lines: 95f4177c, routings: d4797964, lanes: 3a9c3d8e, customers: 5fa32f3f, demand: 32b307cb, events: 39af30e5, risks: 826a4440, rules: b680936c, inbound: 6604a62a}
    samples:
    - costs: {purchase: 973644.0, ordering: 3222.0, production: 448908.0, setup: 2432.0, transport: 15264.0, holding: 12915.36, lateness: 14.0, stock_change: 138489.0}
      replications:
      - {fill_rate: 0.998244, otif: 0.996845, cost: 1567275.3, lateness: 0.001756}
      - {fill_rate: 0.997753, otif: 0.996885, cost: 1638277.1, lateness: 0.002247}
      - {fill_rate: 1.0, otif: 1.0, cost: 1601419.15, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 1596064.95, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 1571405.3, lateness: 0.0}
  smart-home-hub:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '21', currency: USD, items: c0f03552, sites: 6d57ac35, stock: 34d1cccf, bom: f4945ad5, offers: 931105a8, lines: a79d602c, routings: 38ea98c9, lanes: 7a70b6b2, customers: f98adbda, orders: d7df1a11, events: 69d9b96e}
    samples:
    - costs: {purchase: 6000.0, ordering: 100.0, production: 1500.0, transport: 1500.0, holding: 127.5, stock_change: 2500.0}
      replications:
      - {fill_rate: 1.0, otif: 1.0, cost: 11727.5, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 11727.5, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 11727.5, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 11727.5, lateness: 0.0}
      - {fill_rate: 1.0, otif: 1.0, cost: 11727.5, lateness: 0.0}
  supplier-outage:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '91', start: '2027-03-01', currency: EUR, items: 3678a4ad, sites: 0f0c4ff8, stock: 9b6753cb, bom: 290047f4, offers: 70430d86, lines: 95f4177c, routings: d4797964, lanes: 3a9c3d8e, customers: 5fa32f3f, demand: 32b307cb, events: 3574ae40, risks: 826a4440, rules: b680936c, inbound: 6604a62a}
    samples:
    - costs: {purchase: 984222.0, ordering: 3082.0, production: 448153.0, setup: 2518.0, transport: 15215.4, holding: 11677.56, lateness: 91.0, stock_change: 135464.0}
      replications:
      - {fill_rate: 0.995316, otif: 0.993691, cost: 1570058.4, lateness: 0.004684}
      - {fill_rate: 0.991011, otif: 0.981308, cost: 1646156.85, lateness: 0.012921}
      - {fill_rate: 0.998849, otif: 0.993651, cost: 1607885.45, lateness: 0.001151}
      - {fill_rate: 0.997064, otif: 0.993827, cost: 1600118.65, lateness: 0.002936}
      - {fill_rate: 0.995836, otif: 0.996825, cost: 1577895.45, lateness: 0.004164}
  warehouse-loss:
    planner: auto
    seed: 0
    scoring: 2
    scenario: {days: '91', start: '2027-03-01', currency: EUR, items: 3678a4ad, sites: 0f0c4ff8, stock: 9b6753cb, bom: 290047f4, offers: 70430d86, lines: 95f4177c, routings: d4797964, lanes: 3a9c3d8e, customers: 5fa32f3f, demand: 32b307cb, events: 15cc591a, risks: 826a4440, rules: b680936c, inbound: 6604a62a}
    samples:
    - costs: {purchase: 984914.0, ordering: 3272.0, production: 456433.0, setup: 2502.0, transport: 15496.2, holding: 12676.12, lateness: 466.0, stock_change: 142996.0}
      replications:
      - {fill_rate: 0.987705, otif: 0.987382, cost: 1589414.85, lateness: 0.022834}
      - {fill_rate: 0.979775, otif: 0.984424, cost: 1655961.25, lateness: 0.042135}
      - {fill_rate: 0.990213, otif: 0.990476, cost: 1624734.4, lateness: 0.021301}
      - {fill_rate: 0.985907, otif: 0.981481, cost: 1621999.55, lateness: 0.028186}
      - {fill_rate: 0.989292, otif: 0.987302, cost: 1601666.55, lateness: 0.020226}
