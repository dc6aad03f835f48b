# The e-bike maker's welding line breaks down. The repair takes two to three weeks, and nobody knows how long
# until it is over. The line was known to be ageing, so planners are told of the risk.
extends: e-bikes
events:
  - {name: welding breakdown, target: welding, effect: closed, start: 2027-04-01, days: 'uniform(14, 21)'}
risks:
  - {target: welding, effect: closed, probability: 0.5, start: 'uniform(14, 70)', days: 'uniform(14, 21)'}
