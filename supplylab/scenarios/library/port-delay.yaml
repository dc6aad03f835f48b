# A congested port adds two weeks to all that the e-bike maker orders from overseas, for a month.
# The forwarder warns of it five days ahead.
extends: e-bikes
events:
  - {name: port delay, target: overseas-motors, effect: delay, value: 14, start: 2027-03-15, days: 30, notice: 5}
  - {name: port delay, target: overseas-cells, effect: delay, value: 14, start: 2027-03-15, days: 30, notice: 5}
