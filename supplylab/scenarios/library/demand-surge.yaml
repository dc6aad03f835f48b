# A purchase subsidy lifts demand for the e-bike maker's city bikes by 80% for three weeks.
# It is announced two weeks ahead, which is less than the overseas lead times.
extends: e-bikes
events:
  - {name: subsidy, target: city-bike, effect: demand, value: 1.8, start: 2027-04-05, days: 21, notice: 14}
