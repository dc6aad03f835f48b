# A fire destroys 80% of the stock in the e-bike maker's warehouse, which then sends nothing for three days.
extends: e-bikes
events:
  - {name: fire, target: warehouse, effect: loss, value: 0.8, start: 2027-04-07}
  - {name: clean-up, target: warehouse, effect: closed, start: 2027-04-07, days: 3}
