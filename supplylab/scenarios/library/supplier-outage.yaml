# The e-bike maker's overseas motor supplier stops for three weeks, without warning. What it was to deliver
# in that time comes afterwards. A local supplier can cover part of the gap, at a higher price.
extends: e-bikes
events:
  - {name: motor outage, target: overseas-motors, effect: closed, start: 2027-03-22, days: 21}
